// Rewrites what has one plain meaning, though JSON Schema spells it otherwise. Each rule reads one subschema.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import type { Draft } from "./draft.ts";
import { ALL_KEYWORDS, BOOLEAN_KEYWORDS, MAP_KEYWORDS, NUMBER_KEYWORDS } from "./keywords.ts";
import { translatePattern } from "./translate-pattern.ts";
import { readType } from "./type-names.ts";

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** In this order, since each relies on those before it. */
const RULES = [
  keywordNames,
  typeNames,
  quotedValues,
  emptyContainers,
  enumOfItems,
  enumTypes,
  patterns,
  required,
];

export function mendSpellings(draft: Draft): void {
  for (const rule of RULES) rule(draft);
}

/** Google's SDKs write `any_of` and `max_items`. */
function keywordNames(draft: Draft): void {
  for (const [written, value] of Object.entries(draft.schema)) {
    const keyword = written.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    if (value != null && ALL_KEYWORDS.has(keyword) && draft.schema[keyword] == null) {
      draft.change(written, `is read as "${keyword}"`, { [written]: undefined, [keyword]: value });
    }
  }
}

function typeNames(draft: Draft): void {
  const { type, items, format } = draft.schema;
  const meant = readType(type);
  if (!meant || JSON.stringify(meant.type) === JSON.stringify(type)) return;
  draft.change("type", `is read as ${meant.type ? JSON.stringify(meant.type) : "any type"}`, {
    type: meant.type,
    items: items ?? meant.items,
    format: format ?? meant.format,
  });
}

function quotedValues(draft: Draft): void {
  for (const [keyword, written] of Object.entries(draft.schema)) {
    const value = unquoted(written);
    const keywords = typeof value === "boolean" ? BOOLEAN_KEYWORDS : NUMBER_KEYWORDS;
    if (value !== undefined && keywords.includes(keyword)) {
      draft.change(keyword, `is read as ${value}`, { [keyword]: value });
    }
  }
}

function unquoted(written: unknown): number | bigint | boolean | undefined {
  const text = typeof written === "string" ? written.trim().toLowerCase() : "";
  if (text === "true" || text === "false") return text === "true";
  return NUMBER.test(text) ? (parseExactJson(text) as number | bigint) : undefined;
}

/** PHP and Lua cannot tell an empty list from an empty object. */
function emptyContainers(draft: Draft): void {
  for (const keyword of [...MAP_KEYWORDS, "dependencies", "dependentRequired"]) {
    const value = draft.schema[keyword];
    if (Array.isArray(value) && value.length === 0) draft.change(keyword, "is read as {}", { [keyword]: {} });
  }
  const names = draft.schema.required;
  if (isJsonObject(names) && Object.keys(names).length === 0) {
    draft.change("required", "is read as []", { required: [] });
  }
}

/** No array is among `["red", "blue"]`, so on an array these are the choices for its items. */
function enumOfItems(draft: Draft): void {
  const { enum: values, items } = draft.schema;
  if (onlyType(draft.schema) !== "array" || !Array.isArray(values) || values.some(Array.isArray)) return;
  const choices = values.filter((value) => value !== null);
  if (choices.length === 0) return;
  const [written] = [items].flat();
  const own: JsonSchemaObject = isJsonObject(written) ? written : { ...readType(written) };
  draft.change("enum", "is read as the choices for each item", {
    enum: undefined,
    items: { ...own, enum: own.enum ?? choices },
  });
}

/** Gemini takes only strings in an enum, so clients write `{ type: "integer", enum: ["1", "2"] }`. */
function enumTypes(draft: Draft): void {
  const type = onlyType(draft.schema);
  const { enum: values, const: constant } = draft.schema;
  const meant = Array.isArray(values) ? values.map((value) => asType(value, type)) : [];
  if (Array.isArray(values) && meant.some((value, index) => value !== values[index])) {
    draft.change("enum", `is read as ${type}s`, { enum: meant });
  }
  if (asType(constant, type) !== constant) {
    draft.change("const", `is read as a value of the type ${type}`, { const: asType(constant, type) });
  }
}

/** The one type that a schema allows besides null, whether in `type` or, as Pydantic writes it, in `anyOf`. */
function onlyType({ type, anyOf }: JsonSchemaObject): unknown {
  const types = type ?? (Array.isArray(anyOf) ? anyOf.map((branch) => branch?.type) : []);
  const others = [types].flat(2).filter((each) => each !== "null");
  return others.length === 1 ? others[0] : undefined;
}

/** A value that was quoted, or not quoted, by mistake. Any other comes back as it is. */
function asType(value: unknown, type: unknown): unknown {
  if (type === "string")
    return ["number", "bigint", "boolean"].includes(typeof value) ? String(value) : value;
  const meant = unquoted(value);
  const fits = typeof meant === "boolean" ? type === "boolean" : type === "integer" || type === "number";
  return fits ? (meant ?? value) : value;
}

function patterns(draft: Draft): void {
  const { pattern, patternProperties } = draft.schema;
  const meant = typeof pattern === "string" ? (translatePattern(pattern) ?? pattern) : pattern;
  if (meant !== pattern)
    draft.change("pattern", `is read as ${stringifyExactJson(meant)}`, { pattern: meant });
  if (!isJsonObject(patternProperties)) return;
  const members = Object.entries(patternProperties).map(
    ([key, value]) => [translatePattern(key) ?? key, value] as const,
  );
  if (members.every(([key]) => Object.hasOwn(patternProperties, key))) return;
  draft.change("patternProperties", "is read in ECMAScript's syntax", {
    patternProperties: Object.fromEntries(members),
  });
}

function required(draft: Draft): void {
  const { schema } = draft;
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  if (typeof schema.required === "string" && Object.hasOwn(properties, schema.required)) {
    draft.change("required", "is read as a list of one", { required: [schema.required] });
  }
  // A property that was removed from a closed object, and is still required, would leave it no value.
  if (!Array.isArray(schema.required) || schema.additionalProperties !== false || schema.patternProperties)
    return;
  const declared = schema.required.filter(
    (name) => typeof name === "string" && Object.hasOwn(properties, name),
  );
  if (declared.length < schema.required.length) {
    draft.change("required", "is read without the names that no property has", { required: declared });
  }
}
