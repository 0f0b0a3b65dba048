import type { JsonValue } from "../../../core/json-schema.ts";
import type { Progress } from "../../plans/values.ts";
import { allowTokens, cheapest, type Milestone, State } from "../../state.ts";
import type { Vocabulary } from "../../vocabulary.ts";
import { betweenTokens } from "./plausible-tokens.ts";
import type { Branch, Slot } from "./slot.ts";

const COMMA = 0x2c;

/** An array or an object, between two of its elements. */
export abstract class Container<Reader extends Progress> {
  constructor(
    readonly slot: Slot,
    /** The shapes that the container can still match. Never empty. */
    readonly branches: readonly Branch<Reader>[],
  ) {}

  /** The state before one more element, or undefined where none may come. */
  abstract nextElement(): State | undefined;

  abstract value(): JsonValue;

  /** Only with one branch, since several may each be the cheapest in turn. */
  get milestone(): Milestone | undefined {
    return this.branches.length === 1
      ? new ContainerMilestone(this.slot, this.branches[0].reader)
      : undefined;
  }

  costOf({ owner, reader }: Branch<Reader>): number {
    return reader.cost() + this.slot.costAfter(owner);
  }
}

class ContainerMilestone implements Milestone {
  readonly depth: number;

  constructor(
    readonly place: Slot,
    private readonly reader: Progress,
  ) {
    this.depth = place.depth;
  }

  isPast(earlier: this): boolean {
    return this.reader.isPast(earlier.reader);
  }
}

class BetweenElements extends State {
  // Most of these states are created during a trie walk and dropped at the next byte, so every field is
  // computed on first use. `null` means "not computed yet".
  private container: Container<Progress> | undefined;
  private closed: State | undefined | null = null;
  private continued: State | undefined | null = null;

  constructor(
    private readonly build: () => Container<Progress>,
    private readonly closer: number,
    private readonly isFirst: boolean,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    if (byte === this.closer) return this.close();
    if (this.isFirst) return this.continue()?.step(byte);
    return byte === COMMA ? this.continue() : undefined;
  }

  override get nextSlot(): Slot | undefined {
    return this.isFirst ? this.continue()?.nextSlot : undefined;
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    for (const trie of betweenTokens(vocabulary).tries) allowTokens(trie, 0, this, mask);
  }

  towardEnd(): Uint8Array {
    const container = this.current();
    const { reader } = cheapest(container.branches, (branch) => container.costOf(branch));
    if (reader.canClose) return Uint8Array.of(this.closer);
    return this.isFirst ? (this.continue() as State).towardEnd() : Uint8Array.of(COMMA);
  }

  private current(): Container<Progress> {
    this.container ??= this.build();
    return this.container;
  }

  private close(): State | undefined {
    if (this.closed === null) {
      const container = this.current();
      const { slot, branches } = container;
      const met = branches.flatMap(({ owner, reader }) => (reader.canClose ? owner : []));
      this.closed = met.length === 0 ? undefined : slot.fill(met, slot.captures ? container.value() : null);
    }
    return this.closed;
  }

  private continue(): State | undefined {
    if (this.continued === null) {
      const { document, depth } = this.current().slot;
      const element = this.current().nextElement();
      this.continued =
        element && !this.isFirst ? document.spacing.afterSeparator(element, depth + 1) : element;
    }
    return this.continued;
  }
}

/** The state after the opening bracket (`isFirst`) or after an element of the container in `slot`. */
export function betweenElements(
  slot: Slot,
  build: () => Container<Progress>,
  closer: number,
  isFirst: boolean,
): State {
  return slot.document.spacing.optional(new BetweenElements(build, closer, isFirst), slot.depth + 1);
}
