// Gives an item that two neighbouring pieces both hold only once.

import { jsonEquals, parseExactJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import type { Problem, Quote } from "../generator/results.ts";
import { leavesOf, wordsIn } from "./item-words.ts";
import type { Piece } from "./pieces.ts";

/** An item as JSON, so that a job can store it. Its quotations count in the whole text. */
export interface Found {
  readonly json: string;
  readonly quotes: readonly Quote[];
  /** Without quotations: where those of its values stand that the text holds. */
  readonly words?: readonly Quote[];
  readonly confidence: number;
  /** From its first quotation to its last, or else the piece that it was found in. */
  readonly start: number;
  readonly end: number;
  /** The page of `start`, in a document that has pages. */
  readonly page?: number | undefined;
  /** Pointers to the values that are not what the model set out to write. */
  readonly coerced?: readonly string[];
  /** With these it is no record, and `json` only serves to know it again. */
  readonly problems?: readonly Problem[];
}

/** The items that start in the latest piece, which the next one may find again. */
export interface Held {
  readonly items: readonly Found[];
  /** Where that piece ends. */
  readonly end: number;
}

export interface Merged {
  /** The items that no later piece can change. */
  readonly settled: readonly Found[];
  readonly held: Held | undefined;
}

/**
 * Of two readings of one item, one may have met the edge of its piece. So the one that quotes more stays, or else
 * the one that is farther from the edge. Items are settled in the order of the text.
 */
export function merge(held: Held | undefined, piece: Piece, items: readonly Found[]): Merged {
  const shared = piece.text.slice(0, (held?.end ?? piece.start) - piece.start);
  const isSamePlace = (old: Found, item: Found): boolean =>
    marksOf(old).length > 0 && marksOf(item).length > 0
      ? standTogether(old, item) && (areEqual(old, item) || [old, item].every(isPlacedWhole))
      : areEqual(old, item) && mayStandIn(shared, piece, item);
  // The surest pairs come first, since several items may share a quotation.
  const tests: ((old: Found, item: Found) => boolean)[] = [
    (old, item) => isSamePlace(old, item) && areEqual(old, item),
    // The earlier piece may have placed the item at another mention of its words.
    (old, item) => standsOnlyIn(shared, piece, item) && areEqual(old, item),
    isSamePlace,
  ];
  const isBetter = (item: Found, old: Found): boolean => {
    if (item.quotes.length === 0) return quotedLength(item) > quotedLength(old);
    if (areEqual(old, item)) return true;
    const margins = { old: piece.start + shared.length - old.end, item: item.start - piece.start };
    return (quotedLength(item) - quotedLength(old) || margins.item - margins.old) > 0;
  };
  const [earlier, later] = [new Set(held?.items), new Set(items)];
  const kept: Found[] = [];
  for (const isSameItem of tests) {
    for (const item of later) {
      const old = [...earlier].find((each) => isSameItem(each, item));
      if (!old) continue;
      earlier.delete(old);
      later.delete(item);
      kept.push(isBetter(item, old) ? item : old);
    }
  }
  const all = [...earlier, ...kept, ...later].sort((a, b) => a.start - b.start);
  if (piece.next === undefined) return { settled: all, held: undefined };
  return {
    settled: all.filter(({ start }) => start < piece.start),
    held: { items: all.filter(({ start }) => start >= piece.start), end: piece.start + piece.text.length },
  };
}

/** Whether the fields that both quote overlap, each with its like. */
function standTogether(one: Found, other: Found): boolean {
  const pairs = marksOf(one).flatMap((quote) => {
    const like = marksOf(other).find(({ path }) => path === quote.path);
    return like ? [quote.start < like.end && like.start < quote.end] : [];
  });
  return pairs.length > 0 && !pairs.includes(false);
}

/** Whether all of the item stands in the shared text, and one of its quotations can be nowhere else in the piece. */
function standsOnlyIn(shared: string, { text, start: offset }: Piece, item: Found): boolean {
  if (marksOf(item).some(({ end }) => end > offset + shared.length)) return false;
  return marksOf(item).some(({ start, end }) => {
    if (start < offset) return false;
    const excerpt = text.slice(start - offset, end - offset);
    return text.lastIndexOf(excerpt) + excerpt.length <= shared.length;
  });
}

/** An item that the text does not spell has no place. Still, one whose words stand only past the overlap is a new one. */
function mayStandIn(shared: string, piece: Piece, { json, problems = [] }: Found): boolean {
  const words = [json, JSON.stringify(problems.map(({ meant }) => meant))].flatMap((each) =>
    wordsIn(piece.text, each),
  );
  return shared !== "" && (words.length === 0 || words.some((word) => shared.includes(word)));
}

function areEqual(one: Found, other: Found): boolean {
  const isMeantAlike = JSON.stringify(one.problems) === JSON.stringify(other.problems);
  return (
    isMeantAlike && jsonEquals(parseExactJson(one.json) as JsonValue, parseExactJson(other.json) as JsonValue)
  );
}

function marksOf({ quotes, words = [] }: Found): readonly Quote[] {
  return quotes.length > 0 ? quotes : words;
}

/** An item in the model's own words may share a name with another, and so only seem to stand at its place. */
function isPlacedWhole({ json, quotes, words = [] }: Found): boolean {
  return quotes.length > 0 || words.length === leavesOf(parseExactJson(json)).length;
}

function quotedLength(item: Found): number {
  return marksOf(item).reduce((sum, { start, end }) => sum + end - start, 0);
}
