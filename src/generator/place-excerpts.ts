// Equal excerpts may stand in many places, and the model does not say which it meant. The excerpts of one record
// tend to stand together, and records in the order of the text. So all records are placed at once, at the lowest cost.

import { firstIndex } from "../constrainer/text/words.ts";

export interface Excerpt {
  /** Where it occurs, in ascending order. Never empty. */
  readonly starts: readonly number[];
  readonly length: number;
}

/** The last three only break ties: in the order of the record's keys, closer together, and earlier. */
const COST = { barrier: 4, outOfOrder: 3, overlap: 1, againstKeys: 0.01, character: 1e-4, offset: 1e-13 };

const BARRIER = /\n|\p{Surrogate}|\p{Sentence_Terminal}(?=\s)|[。！？]/gu;

/** One way to place a record, with the cheapest way to place those before it. */
interface Placement {
  readonly starts: readonly number[];
  readonly start: number;
  readonly end: number;
  readonly cost: number;
  readonly previous?: Placement | undefined;
}

/** The start of each excerpt of each record. */
export function placeExcerpts(text: string, records: readonly (readonly Excerpt[])[]): (readonly number[])[] {
  const barriers = Array.from(text.matchAll(BARRIER), ({ index }) => index);
  const before = (offset: number): number =>
    firstIndex(0, barriers.length, (each) => barriers[each] >= offset);
  const costOf = (start: number, end: number): number =>
    COST.barrier * (before(end - 1) - before(start)) + COST.character * (end - start) + COST.offset * start;

  let placements: Placement[] = [];
  for (const record of records) placements = following(placements, placementsOf(record, costOf));
  const chosen: (readonly number[])[] = [];
  for (let last = placements.reduce(cheaper, undefined); last; last = last.previous) chosen.push(last.starts);
  return chosen.reverse();
}

/** Around each place of the rarest excerpt, the others stand nearest, or in the record's order, or against it. */
function placementsOf(
  record: readonly Excerpt[],
  costOf: (start: number, end: number) => number,
): Placement[] {
  const rarest = record.reduce((a, b) => (b.starts.length < a.starts.length ? b : a));
  const anchorIndex = record.indexOf(rarest);
  return rarest.starts.flatMap((anchor) =>
    (record.length === 1 ? [0] : [0, 1, -1]).map((direction) => {
      const starts = record.map(({ starts: all, length }, index) => {
        if (index === anchorIndex) return anchor;
        const left = all[firstIndex(0, all.length, (each) => all[each] + length > anchor) - 1];
        const right = all[firstIndex(0, all.length, (each) => all[each] >= anchor + rarest.length)];
        const inside = all[firstIndex(0, all.length, (each) => all[each] + length > anchor)];
        // A part of the anchor, as a name is of its sentence, may stand inside it.
        if (length !== rarest.length && inside !== undefined && inside !== right) return inside;
        if (left === undefined || right === undefined) return left ?? right ?? anchor;
        const lean =
          direction * (index - anchorIndex) ||
          costOf(left, anchor + rarest.length) - costOf(anchor, right + length);
        return lean > 0 ? right : left;
      });
      const start = Math.min(...starts);
      const end = Math.max(...starts.map((each, index) => each + record[index].length));
      const isAgainstKeys = starts.some((each, index) => each < starts[index - 1]);
      return { starts, start, end, cost: costOf(start, end) + (isAgainstKeys ? COST.againstKeys : 0) };
    }),
  );
}

/** Gives each placement the cheapest of the previous record's to follow. */
function following(earlier: readonly Placement[], placements: Placement[]): Placement[] {
  if (earlier.length === 0) return placements;
  const cheapestUpTo = (keyOf: (each: Placement) => number): ((most: number) => Placement | undefined) => {
    const sorted = earlier.toSorted((a, b) => keyOf(a) - keyOf(b));
    const best: (Placement | undefined)[] = [];
    for (const each of sorted) best.push(cheaper(best.at(-1), each));
    return (most) => best[firstIndex(0, sorted.length, (index) => keyOf(sorted[index]) > most) - 1];
  };
  const [endingBy, centredBy] = [
    cheapestUpTo(({ end }) => end),
    cheapestUpTo(({ start, end }) => start + end),
  ];
  return placements.map((placement) => {
    const ways = [
      [endingBy(placement.start), 0],
      [centredBy(placement.start + placement.end - 1), COST.overlap],
      [endingBy(Number.POSITIVE_INFINITY), COST.outOfOrder],
    ] as const;
    const linked = ways.flatMap(([previous, penalty]) =>
      previous ? { ...placement, previous, cost: placement.cost + previous.cost + penalty } : [],
    );
    return linked.reduce(cheaper, undefined) as Placement;
  });
}

function cheaper(best: Placement | undefined, other: Placement): Placement | undefined {
  return best === undefined || other.cost < best.cost ? other : best;
}
