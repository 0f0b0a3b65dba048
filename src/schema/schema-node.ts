import type { JsonValue } from "../core/json-schema.ts";

export type JsonType = "null" | "boolean" | "integer" | "number" | "string" | "array" | "object";

/**
 * One subschema in 2020-12 terms, whatever draft it was written in: well formed, without annotations,
 * and with references resolved, so nodes form a graph. `true` is a node with no keywords, and
 * `false` is one whose `type` is empty. Every cycle passes through a property or an item.
 */
export interface SchemaNode {
  /** The JSON pointer to this subschema in the document as written. */
  readonly pointer: string;
  /** The keyword as written where it differs, such as `dependencies` for `dependentSchemas`. */
  spelling?: Partial<Record<Keyword, string>>;

  /** With `null` added for OpenAPI's `nullable`. */
  type?: readonly JsonType[];
  /** Draft 4 does not count `1.0` as an integer. */
  bareIntegers?: boolean;
  /** Also stands for `const`. */
  enum?: readonly JsonValue[];

  minimum?: number | bigint;
  maximum?: number | bigint;
  exclusiveMinimum?: number | bigint;
  exclusiveMaximum?: number | bigint;
  multipleOf?: number | bigint;

  minLength?: number;
  maxLength?: number;
  pattern?: string;
  format?: string;
  /** The string is an excerpt of the request. For a number or a date, the generator asks for such a string. */
  "x-quote"?: true;

  prefixItems?: readonly SchemaNode[];
  items?: SchemaNode;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  contains?: SchemaNode;
  minContains?: number;
  maxContains?: number;
  unevaluatedItems?: SchemaNode;

  properties?: ReadonlyMap<string, SchemaNode>;
  patternProperties?: ReadonlyMap<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  propertyNames?: SchemaNode;
  required?: readonly string[];
  minProperties?: number;
  maxProperties?: number;
  dependentRequired?: ReadonlyMap<string, readonly string[]>;
  dependentSchemas?: ReadonlyMap<string, SchemaNode>;
  unevaluatedProperties?: SchemaNode;
  enforceOrder?: readonly string[];

  /** The targets of `$ref`, `$dynamicRef` and `$recursiveRef`. */
  $ref?: readonly SchemaNode[];
  allOf?: readonly SchemaNode[];
  anyOf?: readonly SchemaNode[];
  oneOf?: readonly SchemaNode[];
  not?: SchemaNode;
  if?: SchemaNode;
  then?: SchemaNode;
  else?: SchemaNode;
}

export type Keyword = Exclude<keyof SchemaNode, "pointer" | "spelling" | "bareIntegers">;

const NOT_KEYWORDS: readonly string[] = ["pointer", "spelling", "bareIntegers"];

export function keywordsOf(node: SchemaNode): Keyword[] {
  return Object.keys(node).filter((key): key is Keyword => !NOT_KEYWORDS.includes(key));
}
