import { nearestName } from "../../core/nearest-name.ts";
import { keywordsOf, type SchemaNode } from "../schema-node.ts";
import { didYouMean, type SchemaWarning, warningAt } from "./schema-warning.ts";

/** Names in `required` that no `properties` has. The model must write such a member, and may give it any value. */
export function findUndeclaredNames(nodes: readonly SchemaNode[]): SchemaWarning[] {
  return groupsOf(nodes).flatMap((group) => {
    if (group.every(({ type }) => type && !type.includes("object"))) return [];
    const declared = new Set(group.flatMap(({ properties }) => [...(properties?.keys() ?? [])]));
    const required = new Set(group.flatMap((node) => node.required ?? []));
    const optional = [...declared].filter((name) => !required.has(name));
    const isOpen = group.some(describesOtherMembers);
    return group.flatMap((node) =>
      (node.required ?? []).flatMap((name) => {
        if (declared.has(name)) return [];
        const meant = nearestName(name, optional) ?? nearestName(name, declared);
        // Without `properties` of its own, a subschema may add to one that is written far away.
        const isComplete = node.pointer === "" || (node.properties && node.type);
        if (meant === undefined && (isOpen || !isComplete)) return [];
        const message = `${JSON.stringify(name)} is required, but is not in "properties".${didYouMean(meant)}`;
        return warningAt(node, ["required"], message);
      }),
    );
  });
}

function describesOtherMembers({ patternProperties, additionalProperties: others }: SchemaNode): boolean {
  return patternProperties !== undefined || (others !== undefined && others.type?.length !== 0);
}

/** Joins the subschemas that describe one value, since any of them may declare what another requires. */
function groupsOf(nodes: readonly SchemaNode[]): SchemaNode[][] {
  const neighbours = new Map(nodes.map((node) => [node, [] as SchemaNode[]]));
  for (const node of nodes) {
    const { $ref, allOf, anyOf, oneOf, not, dependentSchemas = [] } = node;
    const dependents = [...dependentSchemas.values()];
    for (const part of [$ref, allOf, anyOf, oneOf, not, node.if, node.then, node.else, dependents].flat()) {
      if (part === undefined) continue;
      neighbours.get(node)?.push(part);
      neighbours.get(part)?.push(node);
    }
  }
  const groups: SchemaNode[][] = [];
  // A map's iterator skips what is deleted, so each subschema joins one group.
  for (const first of neighbours.keys()) {
    const group = new Set([first]);
    for (const node of group) {
      for (const next of neighbours.get(node) ?? []) group.add(next);
      neighbours.delete(node);
    }
    groups.push([...group]);
  }
  return groups;
}

/** Parameters that say nothing of their members. */
export function findOpenParameters(root: SchemaNode): SchemaWarning[] {
  if (
    keywordsOf(root).some(
      (keyword) => keyword !== "type" && !(keyword === "required" && !root.required?.length),
    )
  )
    return [];
  const message =
    'There is no "properties", so the model makes up the members. Give "properties": {} for none, or "additionalProperties": true for any.';
  return [warningAt(root, [], message)];
}
