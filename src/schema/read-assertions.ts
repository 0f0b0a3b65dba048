import { jsonEquals } from "../core/exact-json.ts";
import type { JsonSchemaObject, JsonValue } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { SCHEMA_LIMITS } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { PatternLimitError, PatternSyntaxError } from "../patterns/errors.ts";
import { checkPatternSyntax } from "../patterns/pattern.ts";
import type { Faults } from "./faults.ts";
import type { JsonType, SchemaNode } from "./schema-node.ts";

export const TYPES: readonly JsonType[] = [
  "null",
  "boolean",
  "integer",
  "number",
  "string",
  "array",
  "object",
];

/** Reads the keywords that hold no subschema. */
export class AssertionReader {
  private enumValues = 0;

  constructor(private readonly faults: Faults) {}

  /** Copies one keyword, whose value is not null, into the node. Annotations are ignored. */
  read(node: SchemaNode, schema: JsonSchemaObject, keyword: string): void {
    const value = schema[keyword];
    const at = `${node.pointer}/${keyword}`;
    switch (keyword) {
      case "type":
        node.type = this.types(value, schema.nullable === true, at);
        break;
      case "enum":
        if (!Array.isArray(value)) throw this.faults.expected(at, "an array", value);
        // No JSON text stands for `undefined`, which a schema built in JavaScript may list.
        node.enum = value.filter((item) => item !== undefined).map((item) => this.json(item, at, "enum", 0));
        break;
      case "minimum":
      case "maximum": {
        const exclusive = keyword === "minimum" ? "exclusiveMinimum" : "exclusiveMaximum";
        if (!isUnbounded(keyword, value)) {
          node[schema[exclusive] === true ? exclusive : keyword] = this.number(value, at);
        }
        break;
      }
      case "exclusiveMinimum":
      case "exclusiveMaximum":
        if (typeof value !== "boolean" && !isUnbounded(keyword, value))
          node[keyword] = this.number(value, at);
        break;
      case "multipleOf":
        node.multipleOf = this.number(value, at);
        if (node.multipleOf <= 0) throw this.faults.expected(at, "a number above 0", value);
        break;
      case "minLength":
      case "maxLength":
      case "minItems":
      case "maxItems":
      case "minProperties":
      case "maxProperties":
        if (!isUnbounded(keyword, value)) node[keyword] = this.count(value, at);
        break;
      case "minContains":
      case "maxContains":
        if (schema.contains != null && !isUnbounded(keyword, value)) node[keyword] = this.count(value, at);
        break;
      case "pattern":
        node.pattern = this.pattern(value, at, keyword);
        break;
      case "format":
        node.format = this.string(value, at);
        break;
      case "x-quote":
        // Another tool may use this extension's name for something else.
        if (value === true) node["x-quote"] = true;
        else if (value === "true") throw this.faults.expected(at, "true or false", value);
        break;
      case "uniqueItems":
        if (this.boolean(value, at)) node.uniqueItems = true;
        break;
      case "nullable":
        this.boolean(value, at);
        break;
      case "required":
        // A boolean is draft 3's spelling, which is read with the enclosing `properties`.
        if (typeof value !== "boolean") node.required = this.names(value, at);
        break;
      case "enforceOrder":
        node.enforceOrder = this.names(value, at);
        break;
    }
  }

  /** Call this once `enum` is read, since both must hold. */
  readConst(node: SchemaNode, value: unknown): void {
    const only = this.json(value, `${node.pointer}/const`, "const", 0);
    node.enum = (node.enum?.some((listed) => jsonEquals(listed, only)) ?? true) ? [only] : [];
    node.spelling = { ...node.spelling, enum: "const" };
  }

  string(value: unknown, at: string): string {
    if (typeof value !== "string") throw this.faults.expected(at, "a string", value);
    return value;
  }

  names(value: unknown, at: string): string[] {
    if (!Array.isArray(value)) throw this.faults.expected(at, "an array of property names", value);
    countWork(4 * value.length);
    return [...new Set(Array.from(value, (name, index) => this.string(name, `${at}/${index}`)))];
  }

  pattern(value: unknown, at: string, keyword: string): string {
    const source = this.string(value, at);
    try {
      checkPatternSyntax(source);
    } catch (error) {
      if (error instanceof PatternLimitError) throw this.faults.unsupported(at, keyword, error.message);
      throw error instanceof PatternSyntaxError ? this.faults.invalid(at, error.message) : error;
    }
    return source;
  }

  private types(value: unknown, isNullable: boolean, at: string): JsonType[] {
    const names: unknown[] = Array.isArray(value) && value.length > 0 ? value : [value];
    countWork(names.length);
    const types: JsonType[] = [];
    for (const name of isNullable ? [...names, "null"] : names) {
      const type = TYPES.find((known) => known === name);
      if (type === undefined) throw this.faults.expected(at, `one of ${TYPES.join(", ")}`, name);
      if (!types.includes(type)) types.push(type);
    }
    return types;
  }

  private boolean(value: unknown, at: string): boolean {
    if (typeof value !== "boolean") throw this.faults.expected(at, "true or false", value);
    return value;
  }

  private number(value: unknown, at: string): number | bigint {
    if (typeof value === "bigint") return narrow(value);
    if (typeof value === "number" && Number.isFinite(value)) return value;
    throw this.faults.expected(at, "a finite number", value);
  }

  private count(value: unknown, at: string): number {
    const count = typeof value === "bigint" ? Number(value) : value;
    if (typeof count === "number" && Number.isInteger(count) && count >= 0) return count;
    throw this.faults.expected(at, "a whole number, 0 or more", value);
  }

  /** A checked copy. The limits also stop a value that contains itself. */
  private json(value: unknown, at: string, keyword: string, depth: number): JsonValue {
    countWork(6);
    const { enumValues, nesting } = SCHEMA_LIMITS;
    if (++this.enumValues > enumValues) {
      throw this.faults.unsupported(
        at,
        keyword,
        `the schema lists more than the limit of ${enumValues} values`,
      );
    }
    if (depth > nesting) {
      throw this.faults.unsupported(at, keyword, `a value is nested past the limit of ${nesting} levels`);
    }
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number" || typeof value === "bigint") return this.number(value, at);
    if (Array.isArray(value)) return Array.from(value, (item) => this.json(item, at, keyword, depth + 1));
    if (!isJsonObject(value)) throw this.faults.expected(at, "JSON data", value);
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    return Object.fromEntries(
      members.map(([key, member]) => [key, this.json(member, at, keyword, depth + 1)]),
    );
  }
}

function isUnbounded(keyword: string, value: unknown): boolean {
  if (value === Number.POSITIVE_INFINITY) return /max/i.test(keyword);
  return value === Number.NEGATIVE_INFINITY && /minimum/i.test(keyword);
}

/** Only what a double cannot hold stays a bigint. */
function narrow(value: bigint): number | bigint {
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}
