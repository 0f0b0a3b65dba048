import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { keysOf } from "../json-pointer.ts";
import type { SchemaNode } from "../schema-node.ts";
import { parentsOf } from "../subschemas.ts";
import type { SchemaWarning } from "./schema-warning.ts";
import { findCrossedBounds, findIdleKeywords } from "./type-keywords.ts";
import { findStrayProperties, findTypos } from "./typos.ts";
import { findOpenParameters, findUndeclaredNames } from "./undeclared-names.ts";

/** What JSON Schema allows in a function's parameters, but their author probably did not mean. */
export function findSlips(schema: JsonSchemaObject, root: SchemaNode): SchemaWarning[] {
  const nodes = [...parentsOf(root).keys()];
  const places = new Set(nodes.map(({ pointer }) => pointer));
  const explained = new Set<string>();
  const slips = nodes.flatMap((node) => {
    const written = keysOf(node.pointer).reduce<unknown>((holder, key) => Object(holder)[key], schema);
    if (!isJsonObject(written)) return [];
    const strays = findStrayProperties(written, node).filter(({ pointer }) => !places.has(pointer));
    const typos = findTypos(written, node).filter(
      (typo) => !strays.some(({ pointer }) => pointer === typo.pointer),
    );
    const ignored = [...strays, ...typos];
    // With its members ignored, an object's `required` is not at fault.
    if (ignored.length > 0 && !node.properties) explained.add(`${node.pointer}/required`);
    if (ignored.length === 0 && node === root) ignored.push(...findOpenParameters(root));
    return [...ignored, ...findIdleKeywords(written, node), ...findCrossedBounds(node)];
  });
  const undeclared = findUndeclaredNames(nodes).filter(({ pointer }) => !explained.has(pointer));
  // One place may have several nodes, as a nullable one does.
  return [...new Map([...slips, ...undeclared].map((slip) => [slip.pointer + slip.message, slip])).values()];
}
