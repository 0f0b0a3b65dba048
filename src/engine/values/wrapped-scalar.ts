// Where a bare value is due, a model often writes `{"answer": 1933}` or `["Oslo"]`.

import { parseExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { ALL_KEYWORDS } from "../../schema/mend/keywords.ts";
import { textOf } from "../tokenize.ts";
import { bytesIn, type Scalar } from "./scalar.ts";

const STRING_OR_BRACKET = /"(?:[^"\\]|\\.?)*"?|[[\]{}]/g;

/** The one scalar in a JSON object or array. Undefined where that holds none or several. */
export function readWrapped(written: string, isOver: boolean): Scalar | undefined {
  let depth = 0;
  for (const { 0: mark, index } of written.matchAll(STRING_OR_BRACKET)) {
    depth += "[{".includes(mark) ? 1 : "]}".includes(mark) ? -1 : 0;
    if (depth > 0) continue;
    const [only, ...others] = scalarsOf(textOf(bytesIn(written.slice(0, index + 1))));
    if (only === undefined || others.length > 0) return undefined;
    return {
      kind: typeof only === "string" ? "quoted" : "bare",
      text: String(only),
      isWhole: true,
      length: index + 1,
    };
  }
  // Only the latest value so far counts as its text, so that doubt about a key is no doubt about the scalar.
  const text = /[:[]\s*"?([^:[",\]}]*)[^:[]*$/.exec(written)?.[1] ?? "";
  return isOver ? undefined : { kind: "bare", text: text.trim(), isWhole: false, length: 0 };
}

/** Beside its answer, or in place of one, a model may repeat the schema that it was shown. */
function scalarsOf(json: string): JsonValue[] {
  const leaves = (value: JsonValue): JsonValue[] => {
    if (typeof value !== "object" || value === null) return [value];
    return Object.entries(value).flatMap(([key, inner]) => (ALL_KEYWORDS.has(key) ? [] : leaves(inner)));
  };
  try {
    return leaves(parseExactJson(json));
  } catch {
    return [];
  }
}
