import { WorkLimitError } from "../../core/work.ts";
import { PatternLimitError } from "../../patterns/errors.ts";
import type { Keyword, SchemaNode } from "../../schema/schema-node.ts";
import { LimitReached } from "../work-budget.ts";

/** A keyword that the mask cannot enforce. */
export class Refusal extends Error {
  constructor(
    readonly node: SchemaNode,
    readonly keyword: Keyword,
    reason: string,
    options?: ErrorOptions,
  ) {
    super(reason, options);
  }
}

export function isLimit(error: unknown): error is Error {
  return (
    error instanceof LimitReached || error instanceof PatternLimitError || error instanceof WorkLimitError
  );
}

/** The keywords that can make a combination of subschemas too costly, the likeliest first. */
const SUSPECTS: readonly Keyword[] = [
  "oneOf",
  "not",
  "if",
  "anyOf",
  "dependentSchemas",
  "patternProperties",
  "propertyNames",
  "contains",
  "uniqueItems",
  "pattern",
  "format",
  "dependentRequired",
  "minLength",
  "minItems",
  "minProperties",
  "allOf",
  "$ref",
  "required",
];

/** Picks the keyword most likely at fault, where a combination of subschemas exceeded a limit. */
export function blame(
  nodes: readonly SchemaNode[],
  view: (node: SchemaNode) => SchemaNode,
  error: Error,
): Refusal {
  const applied = new Set(nodes);
  for (const node of applied)
    for (const part of [...(view(node).$ref ?? []), ...(view(node).allOf ?? [])]) applied.add(part);
  for (const keyword of [...(error instanceof LimitReached ? error.suspects : []), ...SUSPECTS]) {
    for (const node of applied)
      if (view(node)[keyword] !== undefined)
        return new Refusal(node, keyword, error.message, { cause: error });
  }
  return new Refusal(nodes[0], "properties", error.message, { cause: error });
}
