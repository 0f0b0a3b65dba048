import { groupBy } from "../core/group-by.ts";
import type { Example } from "../eval/examples/example.ts";
import { Generator } from "../generator/generator.ts";
import type { Model } from "../models/model.ts";
import { copiedValueFinder, isPlainValue } from "./copied-values.ts";

/** A parameter takes any text if this share of its values are distinct. */
const LEAST_DISTINCT = 0.7;
/** Each costs a second or two. Those with the fewest values gain the most. */
const MOST_POOLS = 32;
const SHOWN_VALUES = 8;
/** A small model's list soon drifts. */
const LIST_TOKENS = 48;

/** More values for each pool that takes any text. The untrained model knows more cities than the examples have. */
export async function inventValues(
  model: Model,
  examples: readonly Example[],
  options: { readonly seed: number; readonly signal?: AbortSignal | undefined },
): Promise<Map<string, string[]>> {
  const copied = examples.flatMap(copiedValueFinder(examples));
  const texts = copied.filter(({ value, standsAlone }) => standsAlone && typeof value === "string");
  const open = [...groupBy(texts, ({ pool }) => pool).values()]
    .map((uses) => ({
      ...uses[0],
      uses: uses.length,
      values: [...new Set(uses.map(({ value }) => String(value)))],
    }))
    .filter(({ values, uses }) => values.length >= Math.max(2, LEAST_DISTINCT * uses))
    .sort((a, b) => a.values.length - b.values.length);

  const invented = new Map<string, string[]>();
  for (const { pool, path, description, values } of open.slice(0, MOST_POOLS)) {
    const prefix = values
      .slice(0, SHOWN_VALUES)
      .map((value) => `"${value}",`)
      .join(" ");
    const { message } = await new Generator([], model).respond(
      `List 30 different values for a function's parameter "${path.join(".")}". ${description}`.trim(),
      {
        seed: options.seed,
        signal: options.signal,
        prefix,
        maxTokens: LIST_TOKENS,
        temperature: 0.9,
        stop: "\n",
      },
    );
    const listed = Array.from(String(message.content).matchAll(/"([^"]+)"/g), ([, value]) => value.trim());
    const longest = Math.max(...values.map((value) => value.length));
    const isNew = (value: string): boolean =>
      isPlainValue(value) &&
      /^[\p{L}\p{N}]/u.test(value) &&
      value.length <= 2 * longest &&
      !values.includes(value);
    invented.set(pool, [...new Set(listed.filter(isNew))]);
  }
  return invented;
}
