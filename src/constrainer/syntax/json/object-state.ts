import type { JsonValue } from "../../../core/json-schema.ts";
import { literalBytes } from "../../grammar.ts";
import type { MemberChoice } from "../../plans/member-choices.ts";
import { type ObjectReader, sizeOf } from "../../plans/values.ts";
import type { Term } from "../../shapes/term.ts";
import { cheapest, type Milestone, State, utf8 } from "../../state.ts";
import { QUOTE } from "../../text/characters.ts";
import { type StringShape, startRecognizer } from "../../text/recognizer.ts";
import { toWords } from "../../text/words.ts";
import { betweenElements, Container } from "./container-state.ts";
import { OmittableValue } from "./omission.ts";
import { type Branch, Slot } from "./slot.ts";
import { type StringSink, StringState } from "./string-state.ts";
import { ValueState } from "./value-state.ts";

const CLOSING_BRACE = 0x7d;
const COLON = utf8(":");

class ObjectContainer extends Container<ObjectReader> implements StringSink<undefined> {
  readonly needsText = true;
  readonly place = "key";

  constructor(
    slot: Slot,
    branches: readonly Branch<ObjectReader>[],
    /** The members so far. Recorded only where a `uniqueItems` check needs them. */
    readonly members: readonly (readonly [string, JsonValue])[],
    /** Optional keys that the model wrote with `null`, which count as absent. See `omission.ts`. */
    readonly omitted: readonly string[] = [],
  ) {
    super(slot, branches);
  }

  get treatsUnlistedAlike(): boolean {
    return !this.comparesValues && this.omitted.length === 0;
  }

  get comparesValues(): boolean {
    return this.slot.affectsLater || this.branches.some(({ reader }) => reader.comparesValues);
  }

  get depth(): number {
    return this.slot.depth + 1;
  }

  nextElement(): State | undefined {
    const ofBranches = this.branches.map(({ reader }) => reader.nextKeys());
    const keys = ofBranches.length === 1 ? ofBranches[0] : withOneList(ofBranches.flat());
    const recognizers = keys.flatMap((shape) => startRecognizer(this.withoutOmitted(shape), undefined) ?? []);
    return recognizers.length === 0 ? undefined : new BeforeKey(this, new StringState(recognizers, this));
  }

  value(): JsonValue {
    return Object.fromEntries(this.members);
  }

  close(_owners: unknown, key: string): State {
    const { document, depth } = this.slot;
    const value = (): State => document.spacing.afterSeparator(this.valueFor(key), depth + 1);
    return document.spacing.optional(literalBytes(COLON, value), depth + 1);
  }

  costAfter(_owner: unknown, key: string): number {
    const slot = this.slotFor(key);
    return Math.min(...slot.terms.map((term) => sizeOf(term, slot.document.oracle) + slot.costAfter(term)));
  }

  planned(text: string): string | undefined {
    return cheapest(this.branches, (branch) => this.costOf(branch)).reader.plannedKeyFrom(text);
  }

  private valueFor(key: string): State {
    const { slot, branches, members, omitted } = this;
    const value = new ValueState(this.slotFor(key));
    const mayOmit =
      slot.document.nullOmits && !omitted.includes(key) && branches.some(({ reader }) => !reader.plans(key));
    if (!mayOmit) return value;
    const without = (): ObjectContainer => new ObjectContainer(slot, branches, members, [...omitted, key]);
    return new OmittableValue(value, () => betweenElements(slot, without, CLOSING_BRACE, false));
  }

  /** An omitted key may be written again only if a later member has made it required. */
  private withoutOmitted(keys: StringShape): StringShape {
    if (this.omitted.length === 0 || !("words" in keys)) return keys;
    const isPlanned = (key: string): boolean => this.branches.some(({ reader }) => reader.plans(key));
    const withheld = new Set(this.omitted.filter((key) => !isPlanned(key)));
    return { words: keys.words.filter((key) => !withheld.has(key)) };
  }

  private slotFor(key: string): MemberSlot {
    return new MemberSlot(
      this,
      key,
      this.branches.map(({ reader }) => reader.choices(key)),
    );
  }
}

/** A listed key stays listed even where an open shape holds it too, since it has a value of its own kind. */
function withOneList(shapes: readonly StringShape[]): StringShape[] {
  const words = toWords(shapes.flatMap((shape) => ("words" in shape ? shape.words : [])));
  return [...shapes.filter((shape) => !("words" in shape)), { words }];
}

class BeforeKey extends State {
  constructor(
    private readonly object: ObjectContainer,
    private readonly key: State,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    return byte === QUOTE ? this.key : undefined;
  }

  override get milestone(): Milestone | undefined {
    return this.object.milestone;
  }

  towardEnd(): Uint8Array {
    const unfinished = this.object.branches.filter(({ reader }) => !reader.canClose);
    if (unfinished.length === 0) return Uint8Array.of(QUOTE);
    return utf8(
      JSON.stringify(cheapest(unfinished, (branch) => this.object.costOf(branch)).reader.plannedKey()),
    );
  }
}

class MemberSlot extends Slot {
  constructor(
    private readonly object: ObjectContainer,
    private readonly key: string,
    /** For each of the object's branches, the kinds of value that this key may have. */
    private readonly choices: readonly (readonly MemberChoice[])[],
  ) {
    const { document, depth, captures } = object.slot;
    const terms = new Set<Term>();
    for (const ofBranch of choices) for (const { term } of ofBranch) terms.add(term);
    super(document, [...terms], depth + 1, captures, object.comparesValues);
  }

  get path(): readonly string[] {
    return [...this.object.slot.path, this.key];
  }

  protected resume(met: readonly Term[], value: JsonValue): State {
    const { slot, members, omitted } = this.object;
    const build = (): ObjectContainer =>
      new ObjectContainer(
        slot,
        this.branchesAfter(met, value),
        this.captures ? [...members, [this.key, value]] : members,
        omitted,
      );
    return betweenElements(slot, build, CLOSING_BRACE, false);
  }

  protected measureAfter(met: Term): number {
    return Math.min(...this.branchesAfter([met]).map((branch) => this.object.costOf(branch)));
  }

  private branchesAfter(met: readonly Term[], value?: JsonValue): Branch<ObjectReader>[] {
    return this.object.branches.flatMap(({ owner, reader }, index) => {
      const choices = this.choices[index].filter(({ term }) => met.includes(term));
      return choices.length === 0 ? [] : { owner, reader: reader.after(this.key, choices, value) };
    });
  }
}

export function openObject(slot: Slot, branches: readonly Branch<ObjectReader>[]): State | undefined {
  if (branches.length === 0) return undefined;
  return betweenElements(slot, () => new ObjectContainer(slot, branches, []), CLOSING_BRACE, true);
}
