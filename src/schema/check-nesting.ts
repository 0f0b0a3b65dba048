import { SCHEMA_LIMITS } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { Faults } from "./faults.ts";
import { below, keysOf } from "./json-pointer.ts";
import type { SchemaNode } from "./schema-node.ts";
import { parentsOf } from "./subschemas.ts";

/** Refuses a schema that is too deep to be written into a prompt. This also stops an annotation that holds itself. */
export function checkNesting(schema: unknown, root: SchemaNode, functionName: string | undefined): void {
  const limit = SCHEMA_LIMITS.promptNesting;
  const pointer = pathPast(limit, schema)?.reduceRight(below, "");
  if (pointer === undefined) return;
  // The keyword at fault belongs to the innermost subschema on the way.
  const holder = [...parentsOf(root).keys()]
    .filter((node) => pointer.startsWith(`${node.pointer}/`))
    .reduce((outer, node) => (node.pointer.length > outer.pointer.length ? node : outer), root);
  const [keyword] = keysOf(pointer.slice(holder.pointer.length));
  const reason = `the schema is nested past the limit of ${limit} levels of JSON`;
  throw new Faults(functionName).unsupported(below(holder.pointer, keyword), keyword, reason);
}

/** The keys on the way to a container that lies deeper than `levels`, the last one first. */
function pathPast(levels: number, value: unknown): string[] | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  if (levels === 0) return [];
  const keys = Object.keys(value);
  countWork(4 + 12 * keys.length);
  for (const key of keys) {
    const path = pathPast(levels - 1, Reflect.get(value, key));
    if (path) return [...path, key];
  }
  return undefined;
}
