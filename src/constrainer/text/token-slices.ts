// Most tokens are words: letters, digits, spaces and characters beyond ASCII. A slice is the tokens that use the
// same of these classes. An automaton often treats a whole slice alike, up to some length, and then none of its
// tokens needs to be walked.

import type { Dfa } from "../../patterns/dfa.ts";
import { perVocabulary } from "../per-vocabulary.ts";
import { decode, INVALID, LAST_CODE_POINT, NOTHING } from "./characters.ts";

/** Ranges of code points. Class c is bit c in the number of a slice. */
const CLASSES: readonly (readonly (readonly [first: number, last: number])[])[] = [
  [[0x61, 0x7a]],
  [[0x41, 0x5a]],
  [[0x30, 0x39]],
  [[0x20, 0x20]],
  [
    [0x80, 0xd7ff],
    [0xe000, LAST_CODE_POINT],
  ],
];

/** The slice of the tokens with any other character, or a part of one. They are always walked. */
export const IRREGULAR = 0;

const classOf = (codePoint: number): number =>
  CLASSES.findIndex((ranges) => ranges.some(([first, last]) => codePoint >= first && codePoint <= last));
const CLASS_BITS = Uint8Array.from({ length: 0x81 }, (_, codePoint) => 2 ** classOf(codePoint));

export interface TokenSlices {
  /** By slice and then by length in code points. */
  readonly tokens: readonly (readonly (readonly number[] | undefined)[])[];
  /** By node of the vocabulary's trie: the slices that have a token at or below it, as bits. */
  readonly below: Int32Array;
}

export const tokenSlices = perVocabulary(({ trie }): TokenSlices => {
  const tokens = Array.from({ length: 1 << CLASSES.length }, (): number[][] => []);
  const below = new Int32Array(trie.end(0));
  const visit = (node: number, pending: number, classes: number, length: number): void => {
    if (trie.token(node) >= 0) {
      const slice = pending === NOTHING ? classes : IRREGULAR;
      below[node] = 1 << slice;
      if (slice !== IRREGULAR) {
        tokens[slice][length] ??= [];
        trie.collect(node, tokens[slice][length]);
      }
    }
    for (let child = node + 1, end = trie.end(node); child < end; child = trie.end(child)) {
      const decoded = decode(pending, trie.byte(child), false);
      const bit = decoded >= 0 ? CLASS_BITS[Math.min(decoded, 0x80)] : 0;
      if (bit !== 0) visit(child, NOTHING, classes | bit, length + 1);
      else if (decoded < INVALID) visit(child, -decoded, classes, length);
      else below.fill(1 << IRREGULAR, child, trie.end(child));
      below[node] |= below[child];
    }
  };
  visit(0, NOTHING, 0, 0);
  return { tokens, below };
});

/** Past this many states at once, walking the tokens is no slower. */
const MAX_STATES = 32;

/**
 * The length up to which every text of the slice's classes can be read from `start`, and beyond which none
 * can. Undefined where texts of one length, up to `longest`, differ in that.
 */
export function readableLength(
  slice: number,
  longest: number,
  { dfa, state: start, atLeast, atMost }: { dfa: Dfa; state: number; atLeast: number; atMost: number },
): number | undefined {
  const ranges = CLASSES.filter((_, index) => slice & (1 << index)).flat();
  let states = new Set([start]);
  for (let length = 1; length <= longest; length++) {
    const next = new Set<number>();
    let isAnyRefused = false;
    for (const state of states) {
      for (const [first, last] of ranges) {
        let taken = 0;
        for (const edge of dfa.edges(state)) {
          if (edge.first > last) break;
          if (edge.last < first || !dfa.canFinish(edge.target, atLeast - length, atMost - length)) continue;
          taken += Math.min(last, edge.last) - Math.max(first, edge.first) + 1;
          next.add(edge.target);
        }
        isAnyRefused ||= taken <= last - first;
      }
    }
    if (next.size === 0) return length - 1;
    if (isAnyRefused || next.size > MAX_STATES) return undefined;
    states = next;
  }
  return longest;
}
