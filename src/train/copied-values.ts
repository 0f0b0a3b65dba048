// Finds the values that examples copy from their requests, and which of them could take each other's place.

import { escapeRegExp } from "../core/escape-regexp.ts";
import { canonicalJson, parseExactJson } from "../core/exact-json.ts";
import { groupBy } from "../core/group-by.ts";
import type { JsonValue } from "../core/json-schema.ts";
import type { Example } from "../eval/examples/example.ts";
import { textsOf } from "../generator/input.ts";
import { type Path, scalarsIn, valueAt } from "../generator/problems/json-paths.ts";

/** The share of a parameter's values that must stand in their requests. A label does so only by chance. */
const LEAST_COPIED = 0.8;

/** A scalar of a call. */
interface Value {
  /** Equal for the items of a list, and for parameters of two functions that are described alike. */
  readonly parameter: string;
  readonly path: Path;
  readonly description: string;
  readonly value: JsonValue;
  readonly isInRequest: boolean;
}

export interface CopiedValue extends Value {
  /** Other arguments, such as a category, may follow from a value. So only examples that agree in those share a pool. */
  readonly pool: string;
  /** Whether its call has no other arguments than copied ones. */
  readonly standsAlone: boolean;
}

export function copiedValueFinder(examples: readonly Example[]): (example: Example) => CopiedValue[] {
  const copied = new Set<string>();
  for (const [parameter, values] of groupBy(examples.flatMap(valuesOf), (each) => each.parameter)) {
    if (values.filter(({ isInRequest }) => isInRequest).length >= LEAST_COPIED * values.length)
      copied.add(parameter);
  }
  const isCopied = (each: Value): boolean => each.isInRequest && copied.has(each.parameter);
  return (example) => {
    const values = valuesOf(example);
    const rest = values
      .flatMap((each) => (isCopied(each) ? [] : canonicalJson([each.parameter, each.value])))
      .sort();
    return values.filter(isCopied).map((each) => ({
      ...each,
      pool: [each.parameter, typeof each.value, ...rest].join(),
      standsAlone: rest.length === 0,
    }));
  };
}

function valuesOf({ calls, messages, functions }: Example): Value[] {
  const text = textsOf(messages.filter(({ role }) => role !== "system" && role !== "developer")).join("\n");
  return calls.flatMap(({ name, argumentsJson }) => {
    const parameters = functions.find((each) => each.name === name)?.parameters as JsonValue;
    return Array.from(scalarsIn(parseExactJson(argumentsJson)), ([path, value]) => {
      const keys = path.filter((key) => !/^\d+$/.test(key));
      const description = String(
        valueAt(parameters, [...keys.flatMap((key) => ["properties", key]), "description"]) ?? "",
      );
      const isInRequest = isPlainValue(value) && wordsPattern([String(value)]).test(text);
      return {
        parameter: JSON.stringify([description || name, ...keys]),
        path,
        description,
        value,
        isInRequest,
      };
    });
  });
}

/** It is spelt the same in a text and in JSON. */
export function isPlainValue(value: JsonValue): boolean {
  return typeof value === "number" || (typeof value === "string" && /^[^"\\\p{Control}]+$/u.test(value));
}

/** Whole words only, and the longest first. Digits beside a mark are part of a date, a time or a fraction. */
export function wordsPattern(texts: Iterable<string>): RegExp {
  const escaped = [...texts].sort((a, b) => b.length - a.length).map(escapeRegExp);
  return new RegExp(
    `(?<![\\p{L}\\p{N}_]|\\d[-.,:/])(?:${escaped.join("|")})(?![\\p{L}\\p{N}_]|[-.,:/]\\d)`,
    "gu",
  );
}
