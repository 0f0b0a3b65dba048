import { JsonGrammar } from "../constrainer/json-grammar.ts";
import { SchemaError } from "../core/errors.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { keywordsOf, type SchemaNode } from "../schema/schema-node.ts";
import { findSlips } from "../schema/slips/find-slips.ts";
import type { SchemaWarning } from "../schema/slips/schema-warning.ts";
import { parentsOf } from "../schema/subschemas.ts";
import { type FunctionDefinition, readFunctions } from "./functions.ts";

export interface FunctionWarning extends SchemaWarning {
  readonly functionName: string;
}

/** Likely mistakes in functions that work all the same. It needs no model. */
export function schemaWarnings(definitions: readonly FunctionDefinition[]): FunctionWarning[] {
  return readFunctions(definitions).flatMap(({ name: functionName, parameters: { json, root } }) => {
    const warnings = warningsOf(json, root);
    return warnings.map((warning) => ({ ...warning, functionName }));
  });
}

/** Crossed bounds are a slip and may also leave a subschema with no value, which is worth one message. */
function warningsOf(json: JsonSchemaObject, root: SchemaNode): SchemaWarning[] {
  const slips = findSlips(json, root);
  try {
    const empty = impossibleParts(root);
    const places = new Set(empty.map(({ pointer }) => pointer));
    return [...slips.filter(({ pointer }) => !places.has(pointer)), ...empty];
  } catch (error) {
    // That is no warning: a generator throws it.
    if (error instanceof SchemaError) return slips.filter(({ pointer }) => pointer !== error.pointer);
    throw error;
  }
}

function impossibleParts(root: SchemaNode): SchemaWarning[] {
  const grammar = new JsonGrammar(root, { unsupported: "validate", objectOnly: true });
  return [...parentsOf(root).keys()].flatMap(optionalParts).flatMap(([subject, node]) => {
    const emptiness = isForbidden(node) ? undefined : grammar.whyEmpty(node);
    if (emptiness === undefined) return [];
    return { pointer: emptiness.pointer, message: `${subject} can never be written: ${emptiness.reason}.` };
  });
}

/** The subschemas that a value can do without, each with its name in a message. */
function optionalParts({
  properties = new Map(),
  required,
  items,
  minItems,
}: SchemaNode): [string, SchemaNode][] {
  const parts = [...properties]
    .filter(([key]) => !required?.includes(key))
    .map(([key, node]): [string, SchemaNode] => [`The optional property ${JSON.stringify(key)}`, node]);
  return items && !minItems ? [...parts, ["An item", items]] : parts;
}

/** `false` and `{ not: {} }` forbid a property on purpose. */
function isForbidden({ type, not }: SchemaNode): boolean {
  return type?.length === 0 || (not !== undefined && keywordsOf(not).length === 0);
}
