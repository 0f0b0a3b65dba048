import type { JSONSchema } from "json-schema-to-typescript";
import { stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import type { JsonType, SchemaNode } from "../../schema/schema-node.ts";

type Types = readonly JsonType[] | undefined;

/** Where the named types of all functions are kept. */
export interface Definitions {
  readonly schemas: Record<string, JSONSchema>;
  /** A free type name that is like these words. */
  claim(words: string): string;
}

const UNKNOWN: JSONSchema = { tsType: "unknown" };

/**
 * Writes one function's schema in the few keywords that json-schema-to-typescript reads well. It starts
 * from the graph that the masks are built from, so both agree on drafts, references and open objects.
 */
export class PlainSchema {
  private readonly namedSchemas = new Map<string, JSONSchema>();

  constructor(
    private readonly functionName: string,
    private readonly document: JsonSchemaObject,
    private readonly definitions: Definitions,
  ) {}

  /** A reference to the node as a named type. `outer` is what the schemas around it allow the same value to be. */
  named(node: SchemaNode, outer: Types): JSONSchema {
    const key = `${node.type ?? outer} ${node.pointer}`;
    const known = this.namedSchemas.get(key);
    if (known) return { ...known };
    const title = this.definitions.claim(
      `${this.functionName} ${node.pointer.split("/").at(-1) || "arguments"}`,
    );
    const reference = { $ref: `#/definitions/${title}` };
    this.namedSchemas.set(key, reference);
    this.definitions.schemas[title] = { title, ...this.convert(node, outer, node.pointer !== "") };
    return { ...reference };
  }

  private convert(node: SchemaNode, outer?: Types, isPart = false): JSONSchema {
    const types = node.type ?? outer;
    const part = (inner: SchemaNode): JSONSchema => this.convert(inner, types, true);
    const others = [
      ...(node.$ref ?? []).map((target) => this.named(target, types)),
      ...(node.allOf ?? []).map(part),
      ...[node.anyOf, node.oneOf].flatMap((choices) => (choices ? union(choices.map(part)) : [])),
    ];
    const hasOwn =
      node.enum ||
      node.properties ||
      node.required ||
      node.items ||
      node.prefixItems ||
      node.additionalProperties;
    const isAlone = others.length === 0 && !(isPart && outer);
    const parts = hasOwn || others.length === 0 ? [this.own(node, types, isAlone), ...others] : others;
    const [first] = parts;
    const schema = parts.length === 1 && !first.$ref ? first : { allOf: parts };
    return { ...schema, description: this.description(node) };
  }

  private own(node: SchemaNode, types: Types, isAlone: boolean): JSONSchema {
    if (node.enum) return union(node.enum.map((value) => ({ tsType: literalType(value) })));
    if (!types) return { ...UNKNOWN };
    return union(
      types.map((type) => {
        if (type === "object") return this.object(node, isAlone);
        return type === "array" ? this.array(node) : { type };
      }),
    );
  }

  private object(node: SchemaNode, isAlone: boolean): JSONSchema {
    const { properties, required = [], patternProperties } = node;
    const keys = [...new Set([...(properties?.keys() ?? []), ...required])];
    const extra = node.additionalProperties ?? node.unevaluatedProperties;
    const isOpen =
      patternProperties !== undefined || (extra ? extra.type?.length !== 0 : !properties && isAlone);
    if (keys.length === 0 && !isOpen) return { tsType: isAlone ? "Record<string, never>" : "object" };
    const typeOf = (member: SchemaNode | undefined): JSONSchema =>
      member ? this.convert(member) : { ...UNKNOWN };
    // TypeScript wants every declared member to fit the index signature.
    const isUniform = keys.length === 0 && !patternProperties;
    return {
      type: "object",
      properties: Object.fromEntries(keys.map((key) => [key, typeOf(properties?.get(key))])),
      required: [...required],
      additionalProperties: isOpen && typeOf(isUniform ? extra : undefined),
    };
  }

  private array({ prefixItems, items, minItems = 0 }: SchemaNode): JSONSchema {
    const rest = items ? this.convert(items) : { ...UNKNOWN };
    if (!prefixItems) return { type: "array", items: rest };
    return {
      type: "array",
      items: prefixItems.map((item) => this.convert(item)),
      minItems: Math.min(minItems, prefixItems.length),
      additionalItems: items?.type?.length === 0 ? false : rest,
    };
  }

  private description({ pointer }: SchemaNode): string | undefined {
    const steps = pointer
      .split("/")
      .slice(1)
      .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const { description } = Object(steps.reduce<unknown>((at, step) => Object(at)[step], this.document));
    return typeof description === "string" ? description : undefined;
  }
}

function union(choices: JSONSchema[]): JSONSchema {
  if (choices.length === 0) return { tsType: "never" };
  return choices.length === 1 ? choices[0] : { anyOf: choices };
}

/** Arguments come from `JSON.parse`, which rounds an integer past 2^53. */
function literalType(value: unknown): string {
  return JSON.stringify(JSON.parse(stringifyExactJson(value)));
}
