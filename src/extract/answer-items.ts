// Takes the model's list for one piece apart into items, each with its own quotations, marks and problems.

import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import { Mentions } from "../engine/values/mentions.ts";
import { pointerOf, scalarsIn } from "../generator/problems/json-paths.ts";
import { QuoteSource } from "../generator/quote-source.ts";
import type { Problem, Quote, Reply } from "../generator/results.ts";
import type { Found } from "./overlap.ts";
import type { Piece } from "./pieces.ts";

/** What the model reads for a piece. */
export function shownText({ header, text }: Piece): string {
  return (header?.text ?? "") + text;
}

export function itemsIn(reply: Reply<unknown>, problems: readonly Problem[], piece: Piece): Found[] {
  const { message, quotes = [], confidence = {}, coerced = [] } = reply;
  const list = parseExactJson(message.content ?? "") as JsonValue[];
  const { text: header = "", start: headerStart = 0 } = piece.header ?? {};
  const inWholeText = ({ path, start, end }: Quote): Quote => {
    const shift = start < header.length ? headerStart : piece.start - header.length;
    return { path, message: 0, start: start + shift, end: end + shift };
  };
  const isInPiece = ({ start }: Quote): boolean => start >= piece.start;
  const words = quotes.length > 0 ? [] : placesOfValues(shownText(piece), list, problems);

  return list.flatMap((value, index) => {
    const own = within(index, problems).map((problem) => withoutIndex(problem, index));
    const changed = within(
      index,
      coerced.map((path) => ({ path })),
    ).map(({ path }) => path);
    const places = within(index, quotes)
      // The words that the mask put in the place of a rejected value say nothing of where the item is.
      .filter(({ path }) => !own.some((problem) => problem.path === path))
      .map(inWholeText);
    const ownWords = within(index, words).map(inWholeText);
    // An item that stands wholly in the header belongs to the piece that holds the header.
    const marks = [...places, ...ownWords];
    if (marks.length > 0 && !marks.some(isInPiece)) return [];
    const spans =
      places.length > 0
        ? places.filter(isInPiece)
        : [{ start: piece.start, end: piece.start + piece.text.length }];
    return {
      json: stringifyExactJson(value),
      quotes: places,
      ...(ownWords.length > 0 && { words: ownWords }),
      confidence: confidence[index],
      start: Math.min(...spans.map(({ start }) => start)),
      end: Math.max(...spans.map(({ end }) => end)),
      ...(own.length > 0 ? { problems: own } : changed.length > 0 && { coerced: changed }),
    };
  });
}

/** Where the strings and numbers of a list stand in a text, although they were not asked for as quotations. */
function placesOfValues(text: string, list: JsonValue[], problems: readonly Problem[]): Quote[] {
  const mentions = new Mentions(() => [text]);
  const strings = [...scalarsIn(list)].flatMap(([keys, written]) => {
    const path = pointerOf(keys);
    const value = problems.find((problem) => problem.path === path)?.meant ?? written;
    if (typeof value === "string") return { path, text: value };
    const [numeral] = typeof value === "object" ? [] : mentions.numeralsFor(String(value));
    return numeral === undefined ? [] : { path, text: numeral };
  });
  return new QuoteSource(text).locate(strings);
}

/** Those that point into one item, with pointers that start at it. */
export function within<Placed extends { readonly path: string }>(
  index: number,
  all: readonly Placed[],
): Placed[] {
  return all
    .filter(({ path }) => `${path}/`.startsWith(`/${index}/`))
    .map((each) => ({ ...each, path: each.path.slice(`/${index}`.length) }));
}

/** The user never sees the list of one piece, so its index in a message would mislead. */
function withoutIndex(problem: Problem, index: number): Problem {
  const message = problem.message.replace(` for "${index}.`, ' for "').replace(` for "${index}":`, ":");
  return { ...problem, message };
}

/** An item that is repeated at the same place is one item. Without quotations, equal items may well be two. */
export function withoutRepeats(items: readonly Found[], { unquoted }: { unquoted: boolean }): Found[] {
  const seen = new Set<string>();
  return items.filter(({ json, quotes, start, problems }) => {
    const key = JSON.stringify([start, json, problems]);
    return (quotes.length === 0 && !unquoted) || (!seen.has(key) && seen.add(key));
  });
}
