import type { JsonValue } from "../../core/json-schema.ts";
import type { ArrayProgress } from "../plans/array-progress.ts";
import type { Term } from "../shapes/term.ts";
import type { State } from "../state.ts";
import { betweenElements, Container } from "./container-state.ts";
import { type Branch, Slot } from "./slot.ts";
import { ValueState } from "./value-state.ts";

const CLOSING_BRACKET = 0x5d;

/** Plans ignore uniqueness and so can underrate an item. Filler must never look like the shorter way. */
const FILLER_COST = 1e9;

/** A branch goes on as `next` if the item satisfies `term`. */
interface Expectation {
  readonly term: Term;
  readonly next: Branch<ArrayProgress>;
  readonly helps: boolean;
}

class ArrayContainer extends Container<ArrayProgress> {
  constructor(
    slot: Slot,
    branches: readonly Branch<ArrayProgress>[],
    /** Kept only where they are needed. */
    readonly items: readonly JsonValue[],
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
    const { document, depth, captures } = array.slot;
    const terms = [...new Set(expectations.map(({ term }) => term))];
    super(document, terms, depth + 1, captures || array.branches.some(({ reader }) => reader.needsItems));
  }

  protected resume(met: readonly Term[], value: JsonValue): State {
    const { slot, items } = this.array;
    const build = (): ArrayContainer => {
      const branches = this.expectations.flatMap(({ term, next }) => (met.includes(term) ? next : []));
      return new ArrayContainer(slot, branches, this.captures ? [...items, value] : items);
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
