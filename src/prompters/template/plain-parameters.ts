// Rewrites of a schema for templates that describe it in words of their own. Only the prompt shows them.

import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";

const DEFINITION = /^#\/(\$defs|definitions)\/([^/]+)$/;

/** Definitions that share others can expand exponentially. */
const MAX_EXPANSIONS = 200;

/** Puts each definition where it is referred to. A recursive one is expanded once. */
export function withDefinitionsInline(parameters: JsonSchemaObject): JsonSchemaObject {
  const { $defs, definitions, ...root } = parameters;
  if (!$defs && !definitions) return parameters;
  let room = MAX_EXPANSIONS;
  const expand = (value: unknown, open: readonly unknown[]): unknown => {
    if (Array.isArray(value)) return value.map((item) => expand(item, open));
    if (!isJsonObject(value)) return value;
    const { $ref, ...others } = value;
    const [, keyword, name] = (typeof $ref === "string" && DEFINITION.exec($ref)) || [];
    const known = keyword && parameters[keyword];
    const target = isJsonObject(known) ? known[name] : undefined;
    if (isJsonObject(target) && !open.includes(target) && room-- > 0) {
      return expand({ ...target, ...others }, [...open, target]);
    }
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, expand(member, open)]));
  };
  return { ...parameters, ...(expand(root, []) as JsonSchemaObject) };
}

/** Fills in the keywords that may be left out, and takes `null` from lists of types. */
export function completeParameters(parameters: JsonSchemaObject): JsonSchemaObject {
  const properties = Object.entries(parameters.properties ?? {}).map(([key, schema]) => {
    const types = [schema?.type].flat().filter((type) => type !== "null");
    const narrowed = Array.isArray(schema?.type) &&
      types.length > 0 && { type: types.length === 1 ? types[0] : types };
    const open = types.includes("object") && { additionalProperties: {} };
    return [key, { description: "", ...open, ...schema, ...narrowed }];
  });
  return { type: "object", required: [], ...parameters, properties: Object.fromEntries(properties) };
}
