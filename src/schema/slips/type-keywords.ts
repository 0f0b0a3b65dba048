import type { JsonSchemaObject, JsonValue } from "../../core/json-schema.ts";
import { FORMAT_PATTERNS } from "../../patterns/format-patterns.ts";
import type { JsonType, Keyword, SchemaNode } from "../schema-node.ts";
import { didYouMean, type SchemaWarning, warningAt } from "./schema-warning.ts";

type Kind = "number" | "string" | "array" | "object";

/** The lower and the upper bound come first. Generators put `additionalProperties` on any type, so it is left out. */
const KEYWORDS_BY_KIND: Readonly<Record<Kind, readonly Keyword[]>> = {
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  string: ["minLength", "maxLength", "pattern", "format"],
  array: ["minItems", "maxItems", "items", "prefixItems", "uniqueItems", "contains", "unevaluatedItems"],
  object: [
    "minProperties",
    "maxProperties",
    "properties",
    "patternProperties",
    "propertyNames",
    "required",
    "dependentRequired",
    "dependentSchemas",
    "enforceOrder",
  ],
};

const BOUNDS = [
  ["number", "minimum", "maximum"],
  ["number", "minimum", "exclusiveMaximum"],
  ["number", "exclusiveMinimum", "maximum"],
  ["number", "exclusiveMinimum", "exclusiveMaximum"],
  ["string", "minLength", "maxLength"],
  ["array", "minItems", "maxItems"],
  ["array", "minContains", "maxContains"],
  ["object", "minProperties", "maxProperties"],
] as const;

/** Keywords for another type than the subschema's own. JSON Schema ignores them. */
export function findIdleKeywords(written: JsonSchemaObject, node: SchemaNode): SchemaWarning[] {
  const types = typesOf(node);
  if (!types?.length) return [];
  return Object.entries(KEYWORDS_BY_KIND).flatMap(([kind, keywords]) =>
    keywords.flatMap((keyword, index) => {
      const key = node.spelling?.[keyword] ?? keyword;
      // The format `int32` adds bounds that nobody wrote.
      if (allows(node, kind) || !(key in written) || !constrains(node, keyword)) return [];
      const message = `"${key}" is for ${kind}s, so it is ignored where the type is ${types.join(" or ")}.`;
      return warningAt(node, [key], message + hint(node, kind, index));
    }),
  );
}

/** `minItems` on a string is more often meant for the array around it than for `minLength`, so it gets no guess. */
function hint(node: SchemaNode, kind: string, index: number): string {
  if (kind === "array") return "";
  const own = Object.entries(KEYWORDS_BY_KIND).find(([each]) => allows(node, each))?.[1];
  if (own && index < 2 && !(own[index] in node)) return didYouMean(own[index]);
  return node.items && allows(node.items, kind) ? ' Does it belong in "items"?' : "";
}

/** Bounds with nothing between them. They rule out one type, which is no error where another value will do. */
export function findCrossedBounds(node: SchemaNode): SchemaWarning[] {
  return BOUNDS.flatMap(([kind, min, max]) => {
    const [low, high] = [node[min], node[max]];
    if (low === undefined || high === undefined || !allows(node, kind)) return [];
    const isOpen = min === "exclusiveMinimum" || max === "exclusiveMaximum";
    if (isOpen ? low < high : low <= high) return [];
    return warningAt(
      node,
      [],
      `No ${kind} meets both "${min}": ${low} and "${max}": ${high}, so none is ever written.`,
    );
  });
}

function allows(node: SchemaNode, kind: string): boolean {
  return typesOf(node)?.some((type) => (type === "integer" ? "number" : type) === kind) ?? true;
}

function typesOf({ type, enum: values }: SchemaNode): readonly JsonType[] | undefined {
  return type ?? (values && [...new Set(values.map(typeOf))]);
}

function typeOf(value: JsonValue): JsonType {
  if (value === null) return "null";
  if (Array.isArray(value)) return "array";
  return typeof value === "bigint" ? "number" : (typeof value as JsonType);
}

/** Nothing is lost by ignoring a keyword that would allow everything. */
function constrains(node: SchemaNode, keyword: Keyword): boolean {
  const value = node[keyword];
  if (keyword === "format") return FORMAT_PATTERNS.has(String(value));
  if (value instanceof Map) return value.size > 0;
  if (Array.isArray(value)) return value.length > 0;
  return value !== undefined && !(value === 0 && /^min[A-Z]/.test(keyword));
}
