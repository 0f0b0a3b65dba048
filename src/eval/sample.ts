import { createHash } from "node:crypto";
import { InvalidArgumentError } from "../core/errors.ts";
import { stringifyExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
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
  // Each category is spread evenly over [0, 1], so any prefix of the merged order is proportional.
  const spread = [...byCategory(shuffled).values()].flatMap((members) =>
    members.map((item, rank) => ({ item, position: (rank + 0.5) / members.length })),
  );
  return spread
    .sort((a, b) => a.position - b.position)
    .slice(0, size)
    .map(({ item }) => item);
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
