// Reads a list or an object that a model writes where the schema has none: `{"answer": 1933}`, `["a", "b"]`, `(1, 2)`.

import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { ALL_KEYWORDS } from "../../schema/mend/keywords.ts";
import { textOf } from "../tokenize.ts";
import { bytesIn, type Scalar } from "./scalar.ts";

const STRING_OR_BRACKET = /"(?:[^"\\]|\\.?)*"?|'(?:[^'\\]|\\.?)*'?|[[\]{}()]/g;

/** It reads as its first scalar. Undefined where it holds none, or is no JSON. */
export function readContainer(written: string, isOver: boolean): Scalar | undefined {
  let depth = 0;
  for (const { 0: mark, index } of written.matchAll(STRING_OR_BRACKET)) {
    depth += "[{(".includes(mark) ? 1 : "]})".includes(mark) ? -1 : 0;
    if (depth > 0) continue;
    const json = textOf(bytesIn(written.slice(0, index + 1)))
      .replace(STRING_OR_BRACKET, inJson)
      .trim();
    const value = parsed(json);
    const leaves = value === undefined ? [] : leavesOf(value);
    if (value === undefined || leaves.length === 0) return undefined;
    const [first] = leaves;
    const kind = typeof first === "string" ? "quoted" : "bare";
    const container = { json, value, size: leaves.length };
    return { kind, text: String(first), isWhole: true, length: index + 1, container };
  }
  // Only the latest value so far counts as its text, so that doubt about a key is no doubt about the value.
  const text = /[:[(]\s*"?([^:[(",\]})]*)[^:[(]*$/.exec(written)?.[1] ?? "";
  return isOver ? undefined : { kind: "bare", text: text.trim(), isWhole: false, length: 0 };
}

/** Python's tuples and single quotes. */
function inJson(mark: string): string {
  if (mark.startsWith("'")) return JSON.stringify(mark.slice(1, -1).replaceAll("\\'", "'"));
  return mark === "(" ? "[" : mark === ")" ? "]" : mark;
}

function parsed(json: string): JsonValue | undefined {
  try {
    return parseExactJson(json);
  } catch {
    return undefined;
  }
}

/** Beside its answer, or in place of one, a model may repeat the schema that it was shown. */
function leavesOf(value: JsonValue): JsonValue[] {
  if (typeof value !== "object" || value === null) return [value];
  return Object.entries(value).flatMap(([key, inner]) => (ALL_KEYWORDS.has(key) ? [] : leavesOf(inner)));
}
