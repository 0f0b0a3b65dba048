import { isJsonObject } from "../../core/json-schema.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import { asText } from "./cells.ts";
import { foldName } from "./table.ts";

/** A part of a value that gets a column. A schema's fields together hold all of any value. */
export interface Field {
  readonly name: string;
  readonly path: readonly string[];
  /** Members that have fields of their own. */
  readonly without: readonly string[];
}

/** Deeper objects stay JSON. That also bounds the columns of a recursive schema. */
const MAX_DEPTH = 3;

/**
 * The fields of a value that meets any of the schemas. A nested member is named `address.city`. What an object
 * holds besides its listed members goes under the object's own name, which at the top is `value`.
 */
export function fieldsOf(schemas: readonly SchemaNode[]): Field[] {
  return fieldsAt([], schemas, new Set());
}

export function valueAt(whole: unknown, { path, without }: Field): unknown {
  const value = path.reduce(
    (outer, key) => (isJsonObject(outer) && Object.hasOwn(outer, key) ? outer[key] : undefined),
    whole,
  );
  if (without.length === 0 || !isJsonObject(value)) return value;
  const others = Object.entries(value).filter(([key]) => !without.includes(key));
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}

/** Headings for columns that are added to others. A name that is taken gets a number, as in `status_2`. */
export function distinctNames(names: readonly string[], existing: readonly string[]): string[] {
  const taken = new Set(existing.map(foldName));
  return names.map((name) => {
    let heading = name;
    for (let number = 2; taken.has(foldName(heading)); number++) heading = `${name}_${number}`;
    taken.add(foldName(heading));
    return heading;
  });
}

/** The same for CSV, where a heading could be a formula. */
export function distinctHeadings(names: readonly string[], existing: readonly string[]): string[] {
  return distinctNames(names, existing).map(asText);
}

/** The schemas, with all subschemas that describe the same value. */
export function describing(schemas: readonly SchemaNode[]): SchemaNode[] {
  const parts = new Set(schemas);
  for (const part of parts) for (const branch of branchesOf(part)) parts.add(branch);
  return [...parts];
}

/** Those that describe the member at a path. */
export function describingAt(schemas: readonly SchemaNode[], path: readonly string[]): SchemaNode[] {
  return path.reduce(
    (nodes, key) => describing(nodes.flatMap(({ properties }) => properties?.get(key) ?? [])),
    describing(schemas),
  );
}

function fieldsAt(
  path: readonly string[],
  schemas: readonly SchemaNode[],
  outer: ReadonlySet<SchemaNode>,
): Field[] {
  const nodes = describing(schemas);
  const keys = [...new Set(nodes.flatMap(listedKeys))];
  const whole = { name: path.join(".") || "value", path, without: [] };
  const isRecursive = nodes.some((node) => node.properties && outer.has(node));
  if (path.length === MAX_DEPTH || isRecursive || (keys.length === 0 && path.length > 0)) return [whole];

  const enclosing = new Set([...outer, ...nodes]);
  const members = keys.flatMap((key) => {
    const own = nodes.flatMap(({ properties }) => properties?.get(key) ?? []);
    return fieldsAt([...path, key], own, enclosing);
  });
  const mayBeNoObject = path.length > 0 && nodes.every(({ type }) => type === undefined);
  return mayBeNoObject || nodes.some(allowsMore) ? [...members, { ...whole, without: keys }] : members;
}

/** The subschemas that describe the same value. */
function branchesOf({ $ref, allOf, anyOf, oneOf, dependentSchemas, ...node }: SchemaNode): SchemaNode[] {
  const conditional = [node.then, node.else, ...(dependentSchemas?.values() ?? [])];
  return [$ref, allOf, anyOf, oneOf, conditional].flat().filter((branch) => branch !== undefined);
}

function listedKeys({ properties, required = [], dependentRequired }: SchemaNode): string[] {
  return [...(properties?.keys() ?? []), ...required, ...[...(dependentRequired?.values() ?? [])].flat()];
}

/** Whether the model may write something other than listed members, which it does only where a schema asks. */
function allowsMore(node: SchemaNode): boolean {
  const { type, properties, required, additionalProperties, unevaluatedProperties } = node;
  if (type?.every((name) => name === "null")) return false;
  if (type?.some((name) => name !== "null" && name !== "object")) return true;
  return (
    [additionalProperties, unevaluatedProperties].some((extra) => extra && extra.type?.length !== 0) ||
    [node.patternProperties, node.propertyNames, node.enum].some(Boolean) ||
    (node.minProperties ?? 0) > (properties?.size ?? 0) ||
    (!properties && !required && branchesOf(node).length === 0)
  );
}
