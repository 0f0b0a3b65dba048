import { MAX_CONTAINS, MAX_PLANNED_ITEMS, MAX_SEARCH_STEPS } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { type ArrayShape, itemTerm } from "../shapes/array-shape.ts";
import type { Term } from "../shapes/term.ts";
import { LimitReached } from "../work-budget.ts";
import { type Oracle, sizeOf } from "./values.ts";

/** For each of a shape's counts, how many items have met it so far. */
export type Tallies = readonly number[];

export interface ItemChoice {
  readonly term: Term;
  readonly tallies: Tallies;
}

/** One way to finish an array: the terms of the items still to write, and about how long they are. */
export interface ArrayPlan {
  readonly size: number;
  terms(): Term[];
}

export function isComplete({ minItems, counts }: ArrayShape, index: number, tallies: Tallies): boolean {
  return index >= minItems && counts.every((count, which) => tallies[which] >= count.min);
}

/** Splits the item at `index` by which counts it meets. The choices do not overlap. */
export function itemChoices(shape: ArrayShape, index: number, tallies: Tallies): ItemChoice[] {
  let choices = index < shape.maxItems ? [{ term: itemTerm(shape, index), tallies }] : [];
  for (const [which, { from, atom, min, max }] of shape.counts.entries()) {
    const tally = tallies[which];
    if (index < from || (tally >= min && max === Infinity)) continue;
    countWork(10 * choices.length);
    choices = choices.flatMap((choice) => [
      ...(tally < max
        ? [{ term: choice.term.and(atom), tallies: choice.tallies.with(which, tally + 1) }]
        : []),
      { term: choice.term.and(atom.not()), tallies: choice.tallies },
    ]);
  }
  return choices;
}

/** The index from which all items follow the same rules. */
export function horizonOf({ prefix, counts }: ArrayShape): number {
  return Math.max(prefix.length, ...counts.map((count) => count.from));
}

/**
 * Whether an item at `index` that takes the tallies from `before` to `after` brings the array nearer its end.
 */
export function helps(shape: ArrayShape, index: number, before: Tallies, after: Tallies): boolean {
  if (index < Math.max(horizonOf(shape), shape.minItems)) return true;
  return shape.counts.some(({ min }, which) => before[which] < Math.min(min, after[which]));
}

/** Refuses, at compile time, a shape whose planning could become too costly during decoding. */
export function checkPlannable(shape: ArrayShape): void {
  const { counts, isUnique, minItems } = shape;
  if (isUnique === false) throw new LimitReached("an array that must repeat an item cannot be enforced");
  if (counts.length > MAX_CONTAINS)
    throw new LimitReached(`an array has more than ${MAX_CONTAINS} kinds of item to count`);
  if (counts.length === 0 && !isUnique) return;
  const longest = counts.reduce(
    (sum, { min }) => sum + min,
    counts.length > 0 ? Math.max(minItems, horizonOf(shape)) : minItems,
  );
  const states = counts.reduce(
    (product, { min, max }) => product * (1 + Math.min(max < Infinity ? max : min, longest)),
    longest,
  );
  if (longest > MAX_PLANNED_ITEMS || states > MAX_SEARCH_STEPS) {
    throw new LimitReached(`it needs planning ahead for too many items (at most ${MAX_PLANNED_ITEMS})`, [
      "contains",
      "uniqueItems",
    ]);
  }
}

const FINISHED: ArrayPlan = { size: 0, terms: () => [] };

/** The shortest items that finish the array from `index`, ignoring `uniqueItems`. */
export function planItems(
  shape: ArrayShape,
  index: number,
  tallies: Tallies,
  oracle: Oracle,
): ArrayPlan | undefined {
  if (shape.counts.length === 0) return planUncounted(shape, index, oracle);
  const known = new Map<string, ArrayPlan | undefined>();

  const planFrom = (at: number, sofar: Tallies): ArrayPlan | undefined => {
    if (isComplete(shape, at, sofar)) return FINISHED;
    countWork(6);
    const key = `${at} ${sofar}`;
    if (known.has(key)) return known.get(key);
    let best: ArrayPlan | undefined;
    for (const { term, tallies: next } of itemChoices(shape, at, sofar)) {
      const itemSize = helps(shape, at, sofar, next) ? sizeOf(term, oracle) : Infinity;
      const rest = itemSize < Infinity ? planFrom(at + 1, next) : undefined;
      const size = itemSize + 1 + (rest?.size ?? Infinity);
      if (rest && size < (best?.size ?? Infinity)) best = { size, terms: () => [term, ...rest.terms()] };
    }
    known.set(key, best);
    return best;
  };

  return planFrom(index, tallies);
}

function planUncounted(shape: ArrayShape, index: number, oracle: Oracle): ArrayPlan | undefined {
  if (shape.minItems > shape.maxItems) return undefined;
  const leading = shape.prefix.slice(index, shape.minItems);
  countWork(10 + leading.length);
  const others = Math.max(0, shape.minItems - index - leading.length);
  const othersSize = others > 0 ? others * (sizeOf(shape.rest, oracle) + 1) : 0;
  const size = leading.reduce((sum, term) => sum + sizeOf(term, oracle) + 1, othersSize);
  return size < Infinity
    ? { size, terms: () => leading.concat(new Array(others).fill(shape.rest)) }
    : undefined;
}
