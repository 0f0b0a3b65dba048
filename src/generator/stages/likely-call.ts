import { LRUCache } from "lru-cache";
import { once } from "../../core/once.ts";
import { Tally } from "../../engine/speculation/habits.ts";
import type { CallForecast } from "../../engine/speculation/propose.ts";
import type { FunctionSet } from "../function-set.ts";
import { searchOver } from "../shortlist/search-index.ts";

const OUTCOMES = ["first", "other", "text"];

/** By the names of a set of functions. They count how replies began, and hold nothing of any request. */
const outcomes = new LRUCache<string, Tally>({
  max: 256,
  maxSize: 2 ** 20,
  sizeCalculation: (_, key) => key.length + 1,
});

/** Foretells a reply's first call from the words of its request, as surely as that has proved right so far. */
export function likelyCall(
  { descriptions, format }: FunctionSet,
  request: string,
): CallForecast & { record(called: string | undefined): void } {
  const all = descriptions.map(({ name }) => name);
  const tally = outcomes.get(all.join()) ?? new Tally();
  outcomes.set(all.join(), tally);
  const names = once(() =>
    all.length > 1 ? [...new Set([...searchOver(descriptions)(request), ...all])] : all,
  );
  return {
    open: format.open(0),
    names,
    callChance: 1 - tally.chance("text", OUTCOMES, 0.4),
    nameChance: tally.chance("first", ["first", "other"], 0.5),
    record: (called) => tally.add(called === undefined ? "text" : called === names()[0] ? "first" : "other"),
  };
}
