import type { JsonValue } from "../../../core/json-schema.ts";
import type { ArrayProgress } from "../../plans/array-progress.ts";
import type { Term } from "../../shapes/term.ts";
import type { Milestone, State } from "../../state.ts";
import { betweenElements, Container } from "./container-state.ts";
import { type Branch, Slot } from "./slot.ts";
import { ValueState } from "./value-state.ts";

const CLOSING_BRACKET = 0x5d;

/**
 * Added to the cost of an item that brings the array no closer to complete. Plans ignore `uniqueItems` and
 * can underestimate a needed item, so without this penalty an ending could add useless items for ever.
 */
const FILLER_COST = 1e9;

/** One kind of item that may come next. If the item satisfies `term`, the array continues as `next`. */
interface Expectation {
  readonly term: Term;
  readonly next: Branch<ArrayProgress>;
  readonly helps: boolean;
}

class ArrayContainer extends Container<ArrayProgress> {
  constructor(
    slot: Slot,
    branches: readonly Branch<ArrayProgress>[],
    /** The items so far. Recorded only where a `uniqueItems` check needs them. */
    readonly items: readonly JsonValue[],
    readonly count = 0,
  ) {
    super(slot, branches);
  }

  nextElement(): State | undefined {
    const expectations = this.branches.flatMap(({ owner, reader }) =>
      reader.choices(this.items).map((choice) => ({
        term: choice.term,
        next: { owner, reader: reader.after(choice) },
        helps: reader.helps(choice),
      })),
    );
    return expectations.length === 0 ? undefined : new ValueState(new ItemSlot(this, expectations));
  }

  value(): JsonValue {
    return this.items;
  }
}

class ItemSlot extends Slot {
  constructor(
    private readonly array: ArrayContainer,
    private readonly expectations: readonly Expectation[],
  ) {
    const { document, depth, captures, affectsLater } = array.slot;
    const terms = [...new Set(expectations.map(({ term }) => term))];
    const unique = array.branches.filter(({ reader }) => reader.needsItems);
    super(
      document,
      terms,
      depth + 1,
      captures || unique.length > 0,
      affectsLater || unique.some(({ reader }) => !reader.isUniform),
    );
  }

  override get milestone(): Milestone | undefined {
    return this.array.milestone;
  }

  get path(): readonly string[] {
    return [...this.array.slot.path, String(this.array.count)];
  }

  override get isItem(): boolean {
    return true;
  }

  protected resume(met: readonly Term[], value: JsonValue): State {
    const { slot, items, count } = this.array;
    const build = (): ArrayContainer => {
      const branches = this.expectations.flatMap(({ term, next }) => (met.includes(term) ? next : []));
      return new ArrayContainer(slot, branches, this.captures ? [...items, value] : items, count + 1);
    };
    return betweenElements(slot, build, CLOSING_BRACKET, false);
  }

  protected measureAfter(met: Term): number {
    return Math.min(
      ...this.expectations.flatMap(({ term, next, helps }) =>
        term === met ? this.array.costOf(next) + (helps ? 0 : FILLER_COST) : [],
      ),
    );
  }
}

export function openArray(slot: Slot, branches: readonly Branch<ArrayProgress>[]): State | undefined {
  if (branches.length === 0) return undefined;
  return betweenElements(slot, () => new ArrayContainer(slot, branches, []), CLOSING_BRACKET, true);
}
