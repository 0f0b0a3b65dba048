import { createHash } from "node:crypto";
import { InvalidArgumentError } from "../core/errors.ts";
import { stringifyExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
import { interleave } from "../core/interleave.ts";
import type { EvalCase } from "./eval-case.ts";

/**
 * `size` cases, or all if there are fewer, with each category in proportion. The choice depends on
 * the seed and the ids, not on the order of the set; and a larger sample contains every smaller one.
 * @example
 * const cases = sampleCases(await readEvalSet("cases.jsonl"), { size: 50, seed: 1 });
 */
export function sampleCases<Case extends Pick<EvalCase, "id" | "category">>(
  cases: readonly Case[],
  { size, seed = 0 }: { readonly size: number; readonly seed?: number | undefined },
): Case[] {
  if (!Number.isInteger(size) || size < 1) {
    throw new InvalidArgumentError(`The sample size must be a positive integer, not ${size}.`);
  }
  const shuffled = cases
    .map((item) => ({ item, key: createHash("sha256").update(`${seed}:${item.id}`).digest("hex") }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item);
  return interleave(byCategory(shuffled).values()).slice(0, size);
}

export function byCategory<Item extends { readonly category: string }>(
  items: readonly Item[],
): Map<string, Item[]> {
  return groupBy(items, ({ category }) => category);
}

/** Puts cases with the same functions side by side, so that their prompt stays in the prefix cache. */
export function byFunctions<Case extends Pick<EvalCase, "functions">>(cases: readonly Case[]): Case[] {
  return cases
    .map((item) => ({ item, key: stringifyExactJson(item.functions) }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ item }) => item);
}
