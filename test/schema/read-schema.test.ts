import { describe, expect, test } from "vitest";
import { z } from "zod";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import { SCHEMA_LIMITS } from "../../src/core/limits.ts";
import { readSchema } from "../../src/schema/read-schema.ts";

const DRAFT_4 = "http://json-schema.org/draft-04/schema#";
const DRAFT_7 = "http://json-schema.org/draft-07/schema#";
const DRAFT_2020 = "https://json-schema.org/draft/2020-12/schema";

function errorOf(schema: unknown) {
  try {
    readSchema(schema as JsonSchema, { functionName: "book" });
  } catch (error) {
    return error;
  }
}

function nest(levels: number, wrap: (inner: JsonSchema) => JsonSchema) {
  return Array.from({ length: levels }).reduce(wrap, {});
}

function chain(length: number, link: (next: JsonSchema) => JsonSchema) {
  const $defs = Array.from({ length }, (_, index) => [index, link({ $ref: `#/$defs/${index + 1}` })]);
  return { $ref: "#/$defs/0", $defs: { ...Object.fromEntries($defs), [length]: {} } };
}

describe("spellings", () => {
  test.each<[JsonSchema, object]>([
    [true, {}],
    [false, { type: [] }],
    [{ title: "t", "x-any": 1, required: null, type: undefined, maximum: Infinity }, {}],
    [{ const: null }, { enum: [null], spelling: { enum: "const" } }],
    [
      { const: 1, enum: [2] },
      { enum: [], spelling: { enum: "const" } },
    ],
    [{ enum: [undefined, { a: undefined, b: 2n }] }, { enum: [{ b: 2 }] }],
    [
      { minimum: 5n, maximum: 2n ** 64n - 1n },
      { minimum: 5, maximum: 2n ** 64n - 1n },
    ],
    [{ $schema: DRAFT_2020, minimum: 1, exclusiveMinimum: true }, { exclusiveMinimum: 1 }],
    [{ $schema: DRAFT_4, exclusiveMaximum: 1 }, { exclusiveMaximum: 1 }],
    [
      { $schema: DRAFT_4, type: "integer" },
      { type: ["integer"], bareIntegers: true },
    ],
    [
      { type: "string", nullable: true, enum: ["a"] },
      { type: ["string", "null"], enum: ["a"] },
    ],
    [
      { type: "number", format: "int64" },
      { type: ["integer"], format: "int64" },
    ],
    [
      { type: "integer", format: "int32", minimum: 0 },
      { type: ["integer"], format: "int32", minimum: 0, maximum: 2 ** 31 - 1 },
    ],
    [{ then: false, minContains: 2, additionalItems: false, allOf: [] }, {}],
    [{ enforceOrder: ["b", "a", "b"] }, { enforceOrder: ["b", "a"] }],
  ])("%o", (schema, node) => {
    expect(readSchema(schema)).toEqual({ pointer: "", ...node });
  });

  test("an items array is a tuple", () => {
    expect(readSchema({ items: [{}], additionalItems: false })).toMatchObject({
      prefixItems: [{ pointer: "/items/0" }],
      items: { pointer: "/additionalItems", type: [] },
      spelling: { prefixItems: "items", items: "additionalItems" },
    });
  });

  test("dependencies are split by kind and merged with the newer keywords", () => {
    const node = readSchema({ dependencies: { a: ["b"], c: false }, dependentRequired: { a: ["d"] } });
    expect(node.dependentRequired).toEqual(new Map([["a", ["b", "d"]]]));
    expect(node.dependentSchemas).toEqual(new Map([["c", { pointer: "/dependencies/c", type: [] }]]));
  });

  test("required: true on a property requires it", () => {
    const properties = { a: { required: true }, b: { required: false } };
    expect(readSchema({ properties }).required).toEqual(["a"]);
  });

  test("nullable without a type adds null as an alternative", () => {
    const { anyOf } = readSchema({ nullable: true, allOf: [{ type: "object" }] });
    expect(anyOf).toMatchObject([{ allOf: [{ type: ["object"] }] }, { type: ["null"] }]);
  });

  test("__proto__ is a property like any other", () => {
    const node = readSchema(JSON.parse('{"properties":{"__proto__":false},"__proto__":{"type":"null"}}'));
    expect(node).toEqual({
      pointer: "",
      properties: new Map([["__proto__", { pointer: "/properties/__proto__", type: [] }]]),
    });
  });
});

describe("references", () => {
  test.each<[string, object, string]>([
    ["#/$defs/a~1b~0%25%20", { $defs: { "a/b~% ": {} } }, "/$defs/a~1b~0% "],
    ["#/$defs/100%", { $defs: { "100%": {} } }, "/$defs/100%"],
    ["#/components/schemas/A", { components: { schemas: { A: {} } } }, "/components/schemas/A"],
    ["#a", { default: { $anchor: "a" }, $defs: { b: { $anchor: "a" } } }, "/$defs/b"],
    ["#a", { definitions: { b: { id: "#a" } } }, "/definitions/b"],
    [
      "b.json#/not",
      { $id: "https://example.com/a.json", $defs: { b: { $id: "/b.json", not: {} } } },
      "/$defs/b/not",
    ],
    ["urn:example:a#/$defs/b", { $id: "urn:example:a", $defs: { b: {} } }, "/$defs/b"],
  ])("%s", ($ref, rest, pointer) => {
    expect(readSchema({ $ref, ...rest }).$ref?.[0].pointer).toBe(pointer);
  });

  test("a pointer is tried in its own resource, then in those around it", () => {
    const items = { $id: "inner", allOf: [{ $ref: "#/$defs/a" }, { $ref: "#/$defs/b" }], $defs: { a: {} } };
    const { allOf } = readSchema({ items, $defs: { a: {}, b: {} } }).items ?? {};
    expect(allOf?.map(({ $ref }) => $ref?.[0].pointer)).toEqual(["/items/$defs/a", "/$defs/b"]);
  });

  test("siblings count unless draft 7 or older is declared", () => {
    const schema = { $ref: "#/definitions/a", maxLength: 1, definitions: { a: {} } };
    expect(readSchema(schema).maxLength).toBe(1);
    expect(readSchema({ ...schema, $schema: DRAFT_7 }).maxLength).toBeUndefined();
  });

  test("recursion makes a cycle of nodes", () => {
    const root = readSchema({ items: { $ref: "#" } });
    expect(root.items?.$ref?.[0]).toBe(root);
  });

  test("$dynamicRef has a target for each scope", () => {
    const listOf = (type: string) => ({
      $id: type,
      $ref: "list",
      $defs: { item: { $dynamicAnchor: "item", type } },
    });
    const list = {
      $id: "list",
      items: { $dynamicRef: "#item" },
      $defs: { item: { $dynamicAnchor: "item" } },
    };
    const { anyOf } = readSchema({ anyOf: [listOf("string"), listOf("null")], $defs: { list } });
    expect(anyOf?.map(({ $ref }) => $ref?.[0].items?.$ref?.[0].type)).toEqual([["string"], ["null"]]);
  });

  test("$recursiveRef leads to the outermost anchor", () => {
    const tree = { $id: "tree", $recursiveAnchor: true, items: { $recursiveRef: "#" } };
    const target = ($recursiveAnchor: boolean) =>
      readSchema({ $recursiveAnchor, $ref: "tree", $defs: { tree } }).$ref?.[0].items?.$ref?.[0].pointer;
    expect([target(true), target(false)]).toEqual(["", "/$defs/tree"]);
  });

  test("what is never reached is not read", () => {
    expect(readSchema({ $defs: { a: { type: 1, $ref: "https://example.com" } } })).toEqual({ pointer: "" });
  });

  test("a remote reference is refused", () => {
    expect(errorOf({ items: { $ref: "https://example.com/a.json" } })).toMatchObject({
      name: "UnsupportedSchemaError",
      keyword: "$ref",
      pointer: "/items/$ref",
      message: expect.stringContaining("never fetched"),
    });
  });
});

describe("malformed schemas", () => {
  const cyclic: Record<string, unknown> = {};
  cyclic.items = { not: cyclic };

  test.each<[unknown, string]>([
    [null, ""],
    [new Map(), ""],
    [{ properties: { "a/b": "string" } }, "/properties/a~1b"],
    [{ properties: { a: z.string() } }, "/properties/a"],
    [{ properties: [] }, "/properties"],
    [{ type: "str" }, "/type"],
    [{ type: [] }, "/type"],
    [{ enum: "a" }, "/enum"],
    [{ const: new Date(0) }, "/const"],
    [{ minimum: "1" }, "/minimum"],
    [{ maximum: Number.NaN }, "/maximum"],
    [{ multipleOf: 0 }, "/multipleOf"],
    [{ minLength: -1 }, "/minLength"],
    [{ required: ["a", 1] }, "/required/1"],
    [{ anyOf: [] }, "/anyOf"],
    [{ pattern: "(" }, "/pattern"],
    [{ patternProperties: { "[": {} } }, "/patternProperties/["],
    [{ $ref: "#/$defs/missing" }, "/$ref"],
    [{ $ref: "#/constructor" }, "/$ref"],
    [{ $ref: "#" }, "/$ref"],
    [{ anyOf: [{ not: { $ref: "#" } }] }, "/anyOf/0/not/$ref"],
    [cyclic, "/items/not"],
  ])("case %# names its pointer", (schema, pointer) => {
    expect(errorOf(schema)).toMatchObject({ name: "InvalidSchemaError", functionName: "book", pointer });
  });
});

describe("limits", () => {
  const inProperty = (inner: JsonSchema) => ({ properties: { a: inner } });
  const selfContaining: unknown[] = [];
  selfContaining.push(selfContaining);

  test.each<[string, () => unknown]>([
    ["nesting", () => nest(SCHEMA_LIMITS.nesting, inProperty)],
    ["a chain", () => nest(SCHEMA_LIMITS.chain, (not) => ({ not }))],
    ["references through properties", () => chain(20_000, inProperty)],
    ["objects shared 2^100 times", () => nest(100, (inner) => ({ allOf: [inner, inner] }))],
  ])("%s within the limits", (_name, build) => {
    expect(errorOf(build())).toBeUndefined();
  });

  test.each<[string, () => unknown]>([
    ["properties", () => nest(SCHEMA_LIMITS.nesting + 1, inProperty)],
    ["items", () => nest(100_000, (items) => ({ items }))],
    ["not", () => nest(SCHEMA_LIMITS.chain + 1, (not) => ({ not }))],
    ["$ref", () => chain(20_000, (next) => next)],
    ["anyOf", () => ({ anyOf: Array.from({ length: SCHEMA_LIMITS.subschemas }, () => ({})) })],
    ["const", () => ({ const: selfContaining })],
    ["enum", () => ({ enum: [nest(100, (inner) => ({ a: inner, b: inner }))] })],
  ])("%s past a limit", (keyword, build) => {
    const message = expect.stringContaining("limit");
    expect(errorOf(build())).toMatchObject({ name: "UnsupportedSchemaError", keyword, message });
  });
});
