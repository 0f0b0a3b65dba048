import type { JsonSchemaObject, JsonValue } from "../../core/json-schema.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import type { ReadSchema } from "../checked-schema.ts";
import { type Path, valueAt } from "./json-paths.ts";

/** The subschemas that may describe the value at a path, as they were written, so with their annotations. */
export function annotationsAt({ root, json }: ReadSchema, path: Path): JsonSchemaObject[] {
  return nodesAt(root, path).map(({ pointer }) => Object(valueAt(json as JsonValue, keysOf(pointer))));
}

export function nodesAt(root: SchemaNode, path: Path): SchemaNode[] {
  const inner = (node: SchemaNode, key: string): SchemaNode | [] =>
    node.properties?.get(key) ??
    node.prefixItems?.[Number(key)] ??
    node.items ??
    node.additionalProperties ??
    [];
  return path.reduce((outer, key) => inPlace(outer.flatMap((node) => inner(node, key))), inPlace([root]));
}

export function inPlace(given: readonly SchemaNode[]): SchemaNode[] {
  const nodes = new Set(given);
  for (const { $ref = [], allOf = [], anyOf = [], oneOf = [] } of nodes) {
    for (const node of [...$ref, ...allOf, ...anyOf, ...oneOf]) nodes.add(node);
  }
  return [...nodes];
}
