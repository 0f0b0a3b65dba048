import { stringifyExactJson } from "../core/exact-json.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { draftRulesOf, UNDECLARED } from "./draft-rules.ts";

/** A whole schema, to be put inside another. An id makes it the root of its own references, and keeps its draft. */
export function asSubschema(schema: JsonSchema, id: string): JsonSchema {
  if (!isJsonObject(schema) || !/"\$(schema|ref|dynamicRef|recursiveRef)"/.test(stringifyExactJson(schema)))
    return schema;
  const { idKeywords, ignoresRefSiblings } = draftRulesOf(schema, UNDECLARED);
  const { $ref, $schema, $defs, definitions } = schema;
  // Older drafts would ignore an id beside a reference.
  const isHidden = ignoresRefSiblings && $ref !== undefined;
  return { [idKeywords[0]]: id, ...(isHidden ? { $schema, allOf: [{ $ref }], $defs, definitions } : schema) };
}
