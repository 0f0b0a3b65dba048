import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { nearestName } from "../../core/nearest-name.ts";
import { FORMAT_PATTERNS } from "../../patterns/format-patterns.ts";
import { TYPES } from "../read-assertions.ts";
import type { SchemaNode } from "../schema-node.ts";
import { didYouMean, type SchemaWarning, warningAt } from "./schema-warning.ts";

const KEYWORDS = [
  ...["type", "nullable", "enum", "const", "format", "pattern", "minLength", "maxLength"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  ...["items", "prefixItems", "additionalItems", "unevaluatedItems", "minItems", "maxItems", "uniqueItems"],
  ...["contains", "minContains", "maxContains", "required", "enforceOrder", "minProperties", "maxProperties"],
  ...["properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "propertyNames"],
  ...["dependencies", "dependentRequired", "dependentSchemas"],
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "$ref", "$dynamicRef", "$recursiveRef"],
  ...["$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$defs", "definitions"],
  ...["title", "description", "default", "example", "examples", "deprecated", "readOnly", "writeOnly"],
  ...["$comment", "$vocabulary", "contentEncoding", "contentMediaType", "contentSchema", "discriminator"],
];

/** What `min` and `max` are short for, by the type of the value. */
const BOUND_ENDINGS: Readonly<Record<string, string>> = {
  string: "Length",
  array: "Items",
  object: "Properties",
};

/** With those of OpenAPI, of which the last four say nothing that a JSON value could break. */
const FORMATS = [...FORMAT_PATTERNS.keys(), "int32", "int64", "float", "double", "binary", "password"];

/** Misspelt keywords and unknown formats. JSON Schema takes both for annotations, so they constrain nothing. */
export function findTypos(written: JsonSchemaObject, node: SchemaNode): SchemaWarning[] {
  return Object.keys(written).flatMap((key) => {
    const message = key === "format" ? formatTypo(written.format) : keywordTypo(key, written.type);
    return message === undefined ? [] : warningAt(node, [key], message);
  });
}

/** Properties that stand among the keywords, as when `properties` is left out or closed too early. */
export function findStrayProperties(written: JsonSchemaObject, node: SchemaNode): SchemaWarning[] {
  if (node.type && !node.type.includes("object")) return [];
  return Object.entries(written).flatMap(([key, value]) => {
    // No title or description is an object, so one that is must be a property of that name.
    const isKeyword =
      KEYWORDS.includes(key) && !(["title", "description"].includes(key) && isJsonObject(value));
    if (isKeyword || key.startsWith("x-")) return [];
    const isProperty = isJsonObject(value)
      ? isSchemaLike(value)
      : node.pointer === "" && !node.properties && isTypeName(value);
    // The value of a misspelt `additionalProperties` is a schema too.
    const isTypo = nearestName(key, ["additionalProperties", "unevaluatedProperties", "propertyNames"]);
    if (!isProperty || isTypo) return [];
    return warningAt(node, [key], `${JSON.stringify(key)} is outside "properties", so it is ignored.`);
  });
}

function isSchemaLike({ type, enum: values, $ref, anyOf, oneOf }: JsonSchemaObject): boolean {
  return (
    [type].flat().some(isTypeName) || [values, anyOf, oneOf].some(Array.isArray) || typeof $ref === "string"
  );
}

function isTypeName(value: unknown): boolean {
  return TYPES.some((type) => type === value);
}

function keywordTypo(key: string, type: unknown): string | undefined {
  if (/^(x[-_]?)?quot(e[ds]?|ation)$/i.test(key) && key !== "x-quote") return notAKeyword(key, "x-quote");
  // Any other `x-` keyword is an extension, and no typo.
  if (KEYWORDS.includes(key) || key.startsWith("x-")) return undefined;
  const ending = Object.entries(BOUND_ENDINGS).find(([name]) => [type].flat().includes(name))?.[1] ?? "imum";
  const meant = key === "min" || key === "max" ? key + ending : nearestName(key, KEYWORDS);
  return meant && notAKeyword(key, meant);
}

function notAKeyword(key: string, meant: string): string {
  return `${JSON.stringify(key)} is not a keyword, so it is ignored.${didYouMean(meant)}`;
}

function formatTypo(format: unknown): string | undefined {
  if (typeof format !== "string" || FORMATS.includes(format)) return undefined;
  return `The format ${JSON.stringify(format)} is unknown, so it is ignored.${didYouMean(nearestName(format, FORMATS))}`;
}
