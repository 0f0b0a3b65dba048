// Takes the model's list for one piece apart into items, each with its own quotations, marks and problems.

import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { Problem, Reply } from "../generator/results.ts";
import type { Found } from "./overlap.ts";
import type { Piece } from "./pieces.ts";

export function itemsIn(reply: Reply<unknown>, problems: readonly Problem[], piece: Piece): Found[] {
  const { message, quotes = [], confidence = {}, coerced = [] } = reply;
  return (parseExactJson(message.content ?? "") as unknown[]).map((value, index) => {
    const own = within(index, problems).map((problem) => withoutIndex(problem, index));
    const changed = within(
      index,
      coerced.map((path) => ({ path })),
    ).map(({ path }) => path);
    const places = within(index, quotes)
      // The words that the mask put in the place of a rejected value say nothing of where the item is.
      .filter(({ path }) => !own.some((problem) => problem.path === path))
      .map(({ path, start, end }) => ({
        path,
        message: 0,
        start: piece.start + start,
        end: piece.start + end,
      }));
    const spans = places.length > 0 ? places : [{ start: piece.start, end: piece.start + piece.text.length }];
    return {
      json: stringifyExactJson(value),
      quotes: places,
      confidence: confidence[index],
      start: Math.min(...spans.map(({ start }) => start)),
      end: Math.max(...spans.map(({ end }) => end)),
      ...(own.length > 0 ? { problems: own } : changed.length > 0 && { coerced: changed }),
    };
  });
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
