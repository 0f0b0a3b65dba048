// A number or a date that is marked `x-quote` is a string to the model and to the mask.

import { copyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject, JsonValue } from "../../core/json-schema.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import { parentsOf } from "../../schema/subschemas.ts";
import { isMarked } from "../../schema/validation/marked-strings.ts";
import { valueAt } from "../problems/json-paths.ts";
import type { ValueKind } from "./reading.ts";
import { wordPatterns } from "./word-patterns.ts";

/** A subschema of the user's whose value is quoted in words. */
export interface QuotedValue {
  readonly node: SchemaNode;
  readonly kind: ValueKind;
  readonly isNullable: boolean;
}

/** These say where a subschema is, or what it is for, and so hold for the words too. */
const KEPT = ["$schema", "$id", "id", "$anchor", "$defs", "definitions", "title", "required"];

const HINTS: Readonly<Record<ValueKind, string>> = {
  // Without an example in words, Granite works the number out, and often wrongly.
  number: 'Quote the user word for word, such as "forty-two" or "3,50 €".',
  date: "Copy the words for the date exactly as the text writes them.",
  "date-time": "Copy the words for the day and time exactly as the text writes them.",
  time: "Copy the words for the time exactly as the text writes them.",
};

/** By their pointers. */
export function quotedValuesIn(root: SchemaNode): Map<string, QuotedValue> {
  const nodes = [...parentsOf(root).keys()];
  const values = new Map<string, QuotedValue>();
  for (const node of nodes.some(isMarked) ? nodes : []) {
    if (!conjuncts(node).some(isMarked)) continue;
    const { null: isNullable, ...others } = Object.fromEntries(kindsOf(node).map((kind) => [kind, true]));
    const [kind, second] = Object.keys(others);
    if (Object.hasOwn(HINTS, kind) && !second)
      values.set(node.pointer, { node, kind: kind as ValueKind, isNullable: isNullable === true });
  }
  return values;
}

/**
 * The schema with a quoted string for each of the values.
 * @param patterned The kinds whose words are held to a pattern.
 */
export function withStrings(
  json: JsonSchemaObject,
  values: ReadonlyMap<string, QuotedValue>,
  patterned: readonly ValueKind[] = [],
): JsonSchemaObject {
  const top = { copy: copyExactJson(json) };
  const written = ({ pointer }: SchemaNode): JsonSchemaObject =>
    Object(valueAt(json as JsonValue, keysOf(pointer)));
  for (const [pointer, { node, kind, isNullable }] of values) {
    const target = valueAt(top, ["copy", ...keysOf(pointer)]) as Record<string, unknown> | undefined;
    // It was a branch of a subschema that is replaced whole.
    if (!target) continue;
    const { description } =
      conjuncts(node)
        .map(written)
        .find((each) => each.description) ?? {};
    for (const key of Object.keys(target)) if (!KEPT.includes(key)) delete target[key];
    Object.assign(target, {
      type: isNullable ? ["string", "null"] : "string",
      description: description
        ? `${String(description).replace(/\.?\s*$/, ".")} ${HINTS[kind]}`
        : HINTS[kind],
      "x-quote": true,
      ...(patterned.includes(kind) && { pattern: wordPatterns()[kind] }),
    });
  }
  return top.copy as JsonSchemaObject;
}

/** The node, and the subschemas that hold whenever it does. */
function conjuncts(node: SchemaNode): SchemaNode[] {
  const nodes = new Set([node]);
  for (const { $ref = [], allOf = [] } of nodes) for (const each of [...$ref, ...allOf]) nodes.add(each);
  return [...nodes];
}

/** The types that a subschema allows, with a string's format in its place. None where it does not say. */
function kindsOf(node: SchemaNode, known = new Map<SchemaNode, string[]>()): string[] {
  const all = conjuncts(node);
  const format = all.find((each) => each.format)?.format ?? "string";
  const { type } = all.find((each) => each.type) ?? {};
  const branches = type ? [] : all.flatMap(({ anyOf = [], oneOf = [] }) => [...anyOf, ...oneOf]);
  const inner = branches.flatMap((branch) => {
    const kinds = known.get(branch) ?? kindsOf(branch, known);
    return kinds.length > 0 ? kinds : "any";
  });
  const named = type ?? (branches.length === 0 && format !== "string" ? ["string"] : inner);
  const kinds = named.map((each) => (each === "integer" ? "number" : each === "string" ? format : each));
  known.set(node, [...new Set(kinds)]);
  return known.get(node) as string[];
}
