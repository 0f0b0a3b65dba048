// What an item's own words tell of its place in a text, with or without quotations.

import { parseExactJson } from "../core/exact-json.ts";
import { Mentions } from "../engine/values/mentions.ts";
import { Support } from "../generator/problems/support.ts";

const CLAUSE_END = /[\p{Terminal_Punctuation}\n]+/u;
/** One mention can stand for a few equal items, as in "she rang twice". */
const SPARE_COPIES = 2;
const LEAST_CONFIDENCE = 0.05;

/** The strings and numbers of an item that stand in the text. */
export function wordsIn(text: string, json: string): string[] {
  return leavesOf(parseExactJson(json)).filter((word) => text.includes(word));
}

/** How often a text can hold one item: about as often as its rarest word, or else once in each clause. */
export function mostCopiesIn(text: string, json: string): number {
  const counts = wordsIn(text, json).map((word) => text.split(word).length - 1);
  return SPARE_COPIES + (counts.length > 0 ? Math.min(...counts) : text.split(CLAUSE_END).length);
}

/** Asked for the items of a text that has none, a small model makes one up. It is unsure of it, and shares no word. */
export function isMadeUp(text: string, json: string, confidence: number): boolean {
  if (confidence >= LEAST_CONFIDENCE) return false;
  const support = new Support({ request: text, mentions: new Mentions(() => [text]) });
  const leaves = leavesOf(parseExactJson(json));
  return leaves.length > 0 && !leaves.some((leaf) => support.sharesWordWith(leaf));
}

export function leavesOf(value: unknown): string[] {
  if (typeof value === "object") return Object.values(value ?? {}).flatMap(leavesOf);
  return typeof value === "boolean" || value === "" ? [] : [String(value)];
}
