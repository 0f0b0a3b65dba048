import type { JsonSchema, JsonSchemaObject } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { SCHEMA_LIMITS } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { checkChains } from "./check-chains.ts";
import { DynamicScope } from "./dynamic-scope.ts";
import { Faults } from "./faults.ts";
import { below, keysOf } from "./json-pointer.ts";
import { allowNull, applyIntegerFormat } from "./openapi.ts";
import { AssertionReader } from "./read-assertions.ts";
import {
  type Place,
  RECURSIVE_ANCHOR,
  type Resource,
  SchemaDocument,
  splitReference,
} from "./schema-document.ts";
import type { Keyword, SchemaNode } from "./schema-node.ts";
import { isStandardSchema } from "./standard-schema.ts";

/**
 * Reads a JSON Schema of draft 4 to 2020-12, as far as it is reachable from the root.
 * Throws InvalidSchemaError if it is malformed, and UnsupportedSchemaError for a remote `$ref`
 * or past one of SCHEMA_LIMITS.
 */
export function readSchema(schema: JsonSchema, site: { functionName?: string | undefined } = {}): SchemaNode {
  return new SchemaReader(schema, new Faults(site.functionName)).read();
}

/** In steps of a request's work. */
const SUBSCHEMA_COST = 40;

/** A subschema whose node exists, and whose keywords are still to be read. */
interface Visit {
  readonly node: SchemaNode;
  readonly schema: JsonSchemaObject;
  readonly resource: Resource;
  readonly scope: DynamicScope;
  /** The subschema that this one is written in; none for the root or the target of a reference. */
  readonly parent: Visit | undefined;
  readonly depth: number;
}

class SchemaReader {
  private readonly document: SchemaDocument;
  private readonly assertions: AssertionReader;
  /** A queue in place of recursion, so that no depth or chain of references overflows the stack. */
  private readonly visits: Visit[] = [];

  constructor(
    schema: JsonSchema,
    private readonly faults: Faults,
  ) {
    this.document = new SchemaDocument(schema);
    this.assertions = new AssertionReader(faults);
  }

  read(): SchemaNode {
    const root = this.nodeAt(this.document.root, new DynamicScope(this.document), undefined);
    for (const visit of this.visits) this.fill(visit);
    checkChains(
      this.visits.map(({ node }) => node),
      this.faults,
    );
    return root;
  }

  private nodeAt(
    { value, pointer, resource }: Place,
    outer: DynamicScope,
    parent: Visit | undefined,
  ): SchemaNode {
    countWork(SUBSCHEMA_COST);
    if (typeof value === "boolean") return value ? { pointer } : { pointer, type: [] };
    // A zod schema has a `type` too, and would be read without its other rules.
    if (isStandardSchema(value)) {
      throw this.faults.invalid(pointer, `expected JSON Schema, found a ${value["~standard"].vendor} schema`);
    }
    if (!isJsonObject(value)) throw this.faults.expected(pointer, "a schema (an object or a boolean)", value);
    const scope = outer.enter(resource);
    const known = scope.nodes.get(value);
    if (known) {
      countWork((parent?.depth ?? 0) / 8);
      for (let visit = parent; visit; visit = visit.parent) {
        if (visit.schema === value)
          throw this.faults.invalid(pointer, "the object contains itself; use $ref");
      }
      return known;
    }
    const { nesting, subschemas } = SCHEMA_LIMITS;
    const depth = parent ? parent.depth + 1 : 0;
    if (depth > nesting || this.visits.length >= subschemas) {
      const limit = depth > nesting ? `${nesting} levels of nesting` : `${subschemas} subschemas`;
      const keyword = (parent && keysOf(pointer.slice(parent.node.pointer.length))[0]) ?? "$ref";
      throw this.faults.unsupported(pointer, keyword, `the schema is past the limit of ${limit}`);
    }
    const node: SchemaNode = { pointer };
    scope.nodes.set(value, node);
    this.visits.push({ node, schema: value, resource, scope, parent, depth });
    return node;
  }

  private fill(visit: Visit): void {
    const { node, schema, resource } = visit;
    if (resource.draftRules.ignoresRefSiblings && schema.$ref != null) {
      this.readReference(visit, "$ref");
      return;
    }
    // Serializers write null for an absent keyword. Only for `const` is it a value.
    const keywords = Object.keys(schema);
    countWork(4 * keywords.length);
    for (const keyword of keywords) if (schema[keyword] != null) this.readKeyword(visit, keyword);
    if (schema.const !== undefined) this.assertions.readConst(node, schema.const);
    if (schema.items != null || schema.prefixItems != null) this.readItems(visit);
    if (node.properties) readRequiredFlags(node, schema.properties as JsonSchemaObject);
    if (resource.draftRules.bareIntegers && node.type?.includes("integer")) node.bareIntegers = true;
    if (node.format === "int32" || node.format === "int64") applyIntegerFormat(node);
    if (schema.nullable === true && schema.type == null) allowNull(node);
    if (node["x-quote"]) this.checkQuoted(visit);
  }

  private checkQuoted({ node, parent }: Visit): void {
    const at = `${node.pointer}/x-quote`;
    const isNumber = node.type?.every((type) => ["number", "integer", "null"].includes(type));
    if (node.type?.includes("string") === false && !(isNumber && node.type.some((type) => type !== "null")))
      throw this.faults.invalid(
        at,
        "only a string or a number can be quoted; mark the items or properties that are such",
      );
    if (parent?.node.propertyNames === node)
      throw this.faults.unsupported(at, "x-quote", "only values can be quoted, and not keys");
  }

  private readKeyword(visit: Visit, keyword: string): void {
    const { node, schema } = visit;
    switch (keyword) {
      case "$ref":
      case "$dynamicRef":
      case "$recursiveRef":
        this.readReference(visit, keyword);
        break;
      case "allOf":
      case "anyOf":
      case "oneOf": {
        const branches = this.list(visit, keyword);
        if (branches.length > 0) node[keyword] = branches;
        else if (keyword !== "allOf")
          throw this.faults.expected(`${node.pointer}/${keyword}`, "a schema or more", []);
        break;
      }
      case "then":
      case "else":
        if (schema.if != null) node[keyword] = this.single(visit, keyword);
        break;
      case "if":
      case "not":
      case "contains":
      case "unevaluatedItems":
      case "additionalProperties":
      case "propertyNames":
      case "unevaluatedProperties":
        node[keyword] = this.single(visit, keyword);
        break;
      case "properties":
      case "patternProperties": {
        const members = new Map<string, SchemaNode>();
        for (const [key, value, at] of this.members(visit, keyword)) {
          if (keyword === "patternProperties") this.assertions.pattern(key, at, keyword);
          members.set(key, this.child(visit, value, at));
        }
        node[keyword] = members;
        break;
      }
      case "dependencies":
      case "dependentRequired":
      case "dependentSchemas":
        this.readDependencies(visit, keyword);
        break;
      default:
        this.assertions.read(node, schema, keyword);
    }
  }

  private readReference({ node, schema, resource, scope }: Visit, keyword: string): void {
    const at = `${node.pointer}/${keyword}`;
    const reference = this.assertions.string(schema[keyword], at);
    let target = this.document.resolve(reference, resource);
    if (target === "missing") throw this.faults.invalid(at, `${JSON.stringify(reference)} points to nothing`);
    if (target === "remote") {
      const reason = `${JSON.stringify(reference)} is outside this document and is never fetched; copy it into $defs`;
      throw this.faults.unsupported(at, keyword, reason);
    }
    if (keyword !== "$ref") {
      const anchor = keyword === "$recursiveRef" ? RECURSIVE_ANCHOR : splitReference(reference)[1];
      const isDynamic = this.document.dynamicAnchorsOf(target.resource)?.get(anchor)?.value === target.value;
      if (isDynamic) target = scope.find(anchor) ?? target;
      spell(node, "$ref", keyword);
    }
    node.$ref = [...(node.$ref ?? []), this.nodeAt(target, scope, undefined)];
  }

  private readItems(visit: Visit): void {
    const { node, schema, resource } = visit;
    const tuple = Array.isArray(schema.items) ? "items" : "prefixItems";
    if (schema[tuple] != null) {
      node.prefixItems = this.list(visit, tuple);
      if (tuple === "items") spell(node, "prefixItems", "items");
    }
    if (tuple === "prefixItems" && schema.items != null) {
      node.items = this.single(visit, "items");
    } else if (schema.additionalItems != null) {
      node.items = this.single(visit, "additionalItems");
      spell(node, "items", "additionalItems");
    }
    // Where `items` starts at the first item, a `prefixItems` beside it holds as well.
    if (
      schema.prefixItems != null &&
      schema.items != null &&
      (tuple === "items" || resource.draftRules.itemsCoverAll)
    ) {
      node.allOf = [
        ...(node.allOf ?? []),
        { pointer: node.pointer, prefixItems: this.list(visit, "prefixItems") },
      ];
      if (tuple === "prefixItems") delete node.prefixItems;
    }
  }

  private readDependencies(visit: Visit, keyword: string): void {
    const { node } = visit;
    const required = new Map(node.dependentRequired);
    const schemas = new Map(node.dependentSchemas);
    for (const [key, value, at] of this.members(visit, keyword)) {
      // Both the old and the new keyword may name a key; then both hold.
      if (keyword === "dependentRequired" || (keyword === "dependencies" && Array.isArray(value))) {
        required.set(key, [...new Set([...(required.get(key) ?? []), ...this.assertions.names(value, at)])]);
        node.dependentRequired = required;
        if (keyword === "dependencies") spell(node, "dependentRequired", keyword);
      } else {
        const [earlier, child] = [schemas.get(key), this.child(visit, value, at)];
        schemas.set(key, earlier ? { pointer: at, allOf: [earlier, child] } : child);
        node.dependentSchemas = schemas;
        if (keyword === "dependencies") spell(node, "dependentSchemas", keyword);
      }
    }
  }

  private child(visit: Visit, value: unknown, pointer: string): SchemaNode {
    return this.nodeAt(this.document.place(value, pointer, visit.resource), visit.scope, visit);
  }

  private single(visit: Visit, keyword: string): SchemaNode {
    return this.child(visit, visit.schema[keyword], `${visit.node.pointer}/${keyword}`);
  }

  private list(visit: Visit, keyword: string): SchemaNode[] {
    const [list, at] = [visit.schema[keyword], `${visit.node.pointer}/${keyword}`];
    if (!Array.isArray(list)) throw this.faults.expected(at, "an array of schemas", list);
    return Array.from(list, (value, index) => this.child(visit, value, `${at}/${index}`));
  }

  private members(
    { node, schema }: Visit,
    keyword: string,
  ): [key: string, value: unknown, pointer: string][] {
    const [members, at] = [schema[keyword], `${node.pointer}/${keyword}`];
    if (!isJsonObject(members)) throw this.faults.expected(at, "an object", members);
    const keys = Object.keys(members).filter((key) => members[key] !== undefined);
    return keys.map((key) => [key, members[key], below(at, key)]);
  }
}

function spell(node: SchemaNode, keyword: Keyword, written: string): void {
  node.spelling = { ...node.spelling, [keyword]: written };
}

/** Draft 3, and many a hand-written tool, puts `required: true` on the property itself. */
function readRequiredFlags(node: SchemaNode, properties: JsonSchemaObject): void {
  const flagged = Object.keys(properties).filter((key) => {
    const property = properties[key];
    return isJsonObject(property) && property.required === true;
  });
  if (flagged.length > 0) node.required = [...new Set([...(node.required ?? []), ...flagged])];
}
