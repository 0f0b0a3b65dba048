import { matchesPattern } from "../../patterns/match.ts";
import { below } from "../json-pointer.ts";
import type { SchemaNode } from "../schema-node.ts";
import type { Problem, Slot } from "./instance.ts";

/** Ajv writes code for every entry, used or not. That takes seconds for thousands, or overflows the stack. */
const MAX_ENTRIES = 200;

export function isWide({ properties, patternProperties, prefixItems }: SchemaNode): boolean {
  return (properties?.size ?? 0) + (patternProperties?.size ?? 0) + (prefixItems?.length ?? 0) > MAX_ENTRIES;
}

/** Checks each member or item against its subschemas, so only those that the value uses are compiled. */
export function checkParts(
  node: SchemaNode,
  { value: holder }: Slot,
  check: (node: SchemaNode, slot: Slot) => Problem | undefined,
): Problem | undefined {
  if (typeof holder !== "object" || holder === null) return undefined;
  for (const [name, value] of Object.entries(holder)) {
    const key = Array.isArray(holder) ? Number(name) : name;
    for (const subschema of subschemasFor(node, key)) {
      const problem = subschema && check(subschema, { value, holder, key });
      if (problem) return { ...problem, path: below("", name) + problem.path };
    }
  }
  return undefined;
}

function subschemasFor(node: SchemaNode, key: string | number): (SchemaNode | undefined)[] {
  if (typeof key === "number") return [node.prefixItems?.[key] ?? node.items];
  const matched = [...(node.patternProperties ?? [])].flatMap(([pattern, subschema]) =>
    matchesPattern(pattern, key) ? subschema : [],
  );
  return [
    node.properties?.get(key) ?? (matched.length === 0 ? node.additionalProperties : undefined),
    ...matched,
  ];
}
