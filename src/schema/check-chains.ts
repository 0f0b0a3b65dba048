import { SCHEMA_LIMITS } from "../core/limits.ts";
import type { Faults } from "./faults.ts";
import type { Keyword, SchemaNode } from "./schema-node.ts";

const IN_PLACE = [
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "not",
  "if",
  "then",
  "else",
  "dependentSchemas",
] as const;
const OPEN = -1;

/**
 * Refuses a cycle, or too long a chain, of in-place applicators: keywords such as `$ref` and `allOf`, whose
 * subschemas apply to the same value. Later stages can then follow them by plain recursion. `nodes` must hold
 * the start of every chain.
 */
export function checkChains(nodes: Iterable<SchemaNode>, faults: Faults): void {
  const lengths = new Map<SchemaNode, number>();

  function measure(node: SchemaNode, depth: number): number {
    let length = 0;
    lengths.set(node, OPEN);
    for (const keyword of IN_PLACE) {
      const links = node[keyword];
      if (links === undefined) continue;
      for (const next of "pointer" in links ? [links] : links.values()) {
        const known = lengths.get(next);
        if (known === OPEN) {
          const reason = `this leads back to #${next.pointer} without passing through a property or an item`;
          throw faults.invalid(`${node.pointer}/${written(node, keyword)}`, reason);
        }
        if (depth + (known ?? 0) >= SCHEMA_LIMITS.chain) {
          const reason = `a chain of subschemas on one value is past the limit of ${SCHEMA_LIMITS.chain}`;
          throw faults.unsupported(
            `${node.pointer}/${written(node, keyword)}`,
            written(node, keyword),
            reason,
          );
        }
        length = Math.max(length, 1 + (known ?? measure(next, depth + 1)));
      }
    }
    lengths.set(node, length);
    return length;
  }

  for (const node of nodes) if (hasLinks(node) && !lengths.has(node)) measure(node, 0);
}

function written(node: SchemaNode, keyword: Keyword): string {
  return node.spelling?.[keyword] ?? keyword;
}

function hasLinks({ $ref, allOf, anyOf, oneOf, not, if: condition, dependentSchemas }: SchemaNode): boolean {
  return ($ref ?? allOf ?? anyOf ?? oneOf ?? not ?? condition ?? dependentSchemas) !== undefined;
}
