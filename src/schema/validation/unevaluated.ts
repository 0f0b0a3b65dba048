import { below } from "../json-pointer.ts";
import type { SchemaNode } from "../schema-node.ts";
import { type Check, unevaluatedParts } from "./applied.ts";
import type { Problem, Slot } from "./instance.ts";

/**
 * Checks `unevaluatedProperties` or `unevaluatedItems`. Ajv's own misses what `contains` and a lone `if`
 * evaluate, and takes a key such as `constructor` as evaluated.
 */
export function checkUnevaluated(node: SchemaNode, slot: Slot, check: Check): Problem | undefined {
  for (const [rest, part] of unevaluatedParts(node, slot, check)) {
    const problem = check(rest, part);
    if (problem) return { ...problem, path: below("", String(part.key)) + problem.path };
  }
  return undefined;
}
