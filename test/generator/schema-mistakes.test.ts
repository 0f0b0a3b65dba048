import { describe, expect, test } from "vitest";
import { z } from "zod";
import { schemaWarnings } from "../../src/generator/schema-warnings.ts";
import { Generator } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const nest = (levels, wrap, core) => Array.from({ length: levels }).reduce(wrap, core);
const generator = (parameters) => new Generator([{ name: "f", parameters }], scriptedModel([]));

function errorOf(parameters) {
  try {
    generator(parameters);
  } catch (error) {
    return error;
  }
  return undefined;
}

describe("a schema with no value names the keywords that clash", () => {
  test.each([
    [{ type: "integer", minimum: 20, maximum: 12, multipleOf: 2 }, '"minimum": 20 and "maximum": 12'],
    [{ type: "number", exclusiveMinimum: 1, maximum: 1 }, '"exclusiveMinimum": 1 and "maximum": 1'],
    [
      { type: "string", minLength: 5, maxLength: 2 },
      'no string meets both "minLength": 5 and "maxLength": 2',
    ],
    [{ type: "string", format: "date", maxLength: 4 }, '"format": "date" and "maxLength": 4'],
    [{ type: "array", minItems: 3, maxItems: 1 }, '"minItems": 3 and "maxItems": 1'],
    [{ type: "object", minProperties: 3, maxProperties: 1 }, '"minProperties": 3 and "maxProperties": 1'],
    [
      { type: "object", required: ["x", "y"], maxProperties: 1 },
      '"required": ["x","y"] and "maxProperties": 1',
    ],
    [{ type: "string", enum: [1, 2] }, '"type": "string" and "enum": [1,2]'],
    [{ type: "string", enum: [] }, '"enum" is empty'],
    [{ enum: [1], const: 2 }, '"const" is not in "enum"'],
    [false, "it is false"],
  ])("%j", (schema, reason) => {
    const nested = object({ list: { type: "array", minItems: 1, items: object({ ok: {}, a: schema }) } });
    expect(errorOf(nested)).toMatchObject({
      name: "UnsatisfiableSchemaError",
      pointer: "/properties/list/items/properties/a",
      reason: expect.stringContaining(reason),
    });
  });

  test("also where they are written apart", () => {
    const allOf = [object({ a: { type: "integer", minimum: 20 } }), { $ref: "#/$defs/small" }];
    expect(errorOf({ allOf, $defs: { small: { properties: { a: { maximum: 12 } } } } }).message).toContain(
      'at #/allOf/0/properties/a: no integer meets both "minimum": 20 and "maximum": 12 (at #/$defs/small/properties/a)',
    );
  });
});

describe("a value too large to write", () => {
  test.each([
    ["minItems", { type: "array", minItems: 1e9 }, /limit of 1000000 characters/],
    ["minLength", { type: "string", minLength: 9e6 }, /limit of 1000000 characters/],
    ["minContains", { type: "array", contains: {}, minContains: 1e9 }, /limit of 1000000 characters/],
    ["minProperties", { type: "object", minProperties: 1001 }, /limit of 1000 members/],
    ["required", nest(450, (a) => object({ a }), {}), /limit of 400 levels/],
  ])("is refused under %s, unless it can be left out", (keyword, a, limit) => {
    const error = errorOf(object({ a }));
    expect(error).toMatchObject({
      name: "UnsupportedSchemaError",
      keyword,
      reason: expect.stringMatching(limit),
    });
    expect(error.message.length).toBeLessThan(400);
    expect(errorOf(object({ a }, []))).toBeUndefined();
    expect(errorOf(object({ a: { anyOf: [a, { type: "null" }] } }))).toBeUndefined();
  });

  test("is refused in an annotation", () => {
    expect(errorOf(object({ a: { default: nest(50_000, (item) => [item], 0) } }))).toMatchObject({
      name: "UnsupportedSchemaError",
      pointer: "/properties/a/default",
    });
  });

  test("fits the prompt at the deepest that is allowed", async () => {
    const parameters = object({ a: { default: nest(1497, (a) => ({ a }), 0) } }, []);
    const model = scriptedModel([{ name: "f", arguments: {} }]);
    expect(await new Generator([{ name: "f", parameters }], model).generate("Go")).toMatchObject({
      name: "f",
    });
  });
});

test.each(["Parameters", "paramters", "parameter", "params", "inputSchema"])(
  "%s is taken for a typo",
  (key) => {
    const functions = [{ name: "f", [key]: object({ a: {} }) }];
    expect(() => new Generator(functions, scriptedModel([]))).toThrow(`has "${key}": name it "parameters"`);
  },
);

describe("warnings", () => {
  const warningsOf = (a) => schemaWarnings([{ name: "f", parameters: object({ a }, []) }]);

  test.each([
    [{ type: "object", propertes: {} }, "/propertes", '"properties"?'],
    [{ type: "integer", max: 3 }, "/max", '"maximum"?'],
    [{ type: "array", items: { type: ["string", "null"], min: 3 } }, "/items/min", '"minLength"?'],
    [{ max_length: 3 }, "/max_length", '"maxLength"?'],
    [{ x_quote: true }, "/x_quote", '"x-quote"?'],
    [{ format: "datetime" }, "/format", '"date-time"?'],
    [{ format: "phone" }, "/format", '"phone" is unknown'],
    [{ type: "integer", minimum: 2, maximum: 1 }, "", '"a" can never be written: no integer meets both'],
    [object({ b: { enum: [] } }), "/properties/b", '"enum" is empty'],
    [{ type: "object", city: { type: "string" } }, "/city", 'outside "properties"'],
    [{ ...object({ b: {} }), c: { enum: [1] } }, "/c", 'outside "properties"'],
    [{ additionalPropertes: { type: "string" } }, "/additionalPropertes", '"additionalProperties"?'],
    [object({ city: {} }, ["ctiy"]), "/required", 'Did you mean "city"?'],
    [object({ city: {} }, ["town"]), "/required", '"town" is required, but is not in "properties".'],
    [{ ...object({ city: {} }, []), anyOf: [{ required: ["City"] }] }, "/anyOf/0/required", '"city"?'],
    [{ type: "string", maximum: 5 }, "/maximum", 'type is string. Did you mean "maxLength"?'],
    [{ type: ["integer", "null"], minLength: 1 }, "/minLength", 'integer or null. Did you mean "minimum"?'],
    [{ type: "array", maxLength: 5 }, "/maxLength", '"maxItems"?'],
    [{ type: "array", items: { type: "string" }, pattern: "a" }, "/pattern", 'belong in "items"?'],
    [{ type: "integer", format: "date" }, "/format", "is for strings"],
    [{ type: "object", items: {} }, "/items", "is for arrays"],
    [{ type: "array", required: ["b"] }, "/required", "is for objects"],
    [{ enum: ["1", "9"], nullable: true, maximum: 5 }, "/maximum", "is for numbers"],
    [
      { type: "array", items: { type: "integer", minimum: 1.2, maximum: 1.8 } },
      "/items",
      "An item can never",
    ],
  ])("%j", (a, pointer, words) => {
    expect(warningsOf(a)).toEqual([
      { functionName: "f", pointer: `/properties/a${pointer}`, message: expect.stringContaining(words) },
    ]);
  });

  test.each([
    [false],
    [{ not: {} }],
    [{ type: "number", format: "double", "x-type": 1, title: "A", markdownDescription: "" }],
    [object({ max: {}, propertes: { default: { tpye: 1 } } })],
    [{ type: "object" }],
    [{ type: "array", items: false }],
    [{ type: ["string", "integer"], minimum: 3, maximum: 3, minLength: 4 }],
    [{ type: "string", format: "int32", required: [], minItems: 0, additionalProperties: false }],
    [{ allOf: [object({ b: {} }, ["c"]), object({ c: {} }, ["b"])] }],
    [{ ...object({ b: {} }, ["c"]), patternProperties: { "^c": {} } }],
    [{ ...object({ b: { $ref: "#/properties/a/shared" } }), shared: { type: "string" } }],
  ])("none for %j", (a) => {
    expect(warningsOf(a)).toEqual([]);
  });

  describe.each([
    ["number", "minimum", "maximum", 2],
    ["integer", "exclusiveMinimum", "maximum", 3],
    ["number", "minimum", "exclusiveMaximum", 3],
    ["number", "exclusiveMinimum", "exclusiveMaximum", 3],
    ["string", "minLength", "maxLength", 2],
    ["array", "minItems", "maxItems", 2],
    ["array", "minContains", "maxContains", 2],
    ["object", "minProperties", "maxProperties", 2],
  ])("in a %s, %s against %s", (type, min, max, high) => {
    const bounds = { [min]: 3, [max]: high, ...(min === "minContains" && { contains: {} }) };
    test.each([
      ["items", { type: "array", items: { type, ...bounds } }, "/items"],
      ["a nullable value", { type: [type, "null"], ...bounds }, ""],
      ["a branch", { anyOf: [{ type, ...bounds }, { type: "null" }] }, "/anyOf/0"],
      ["an untyped value", bounds, ""],
    ])("is told once for %s", (_, a, pointer) => {
      const message = expect.stringContaining(`"${min}": 3`);
      expect(warningsOf(a)).toEqual([{ functionName: "f", pointer: `/properties/a${pointer}`, message }]);
    });
  });

  test.each([
    [{ city: { type: "string" }, title: { type: "string" } }, ["/city", "/title"]],
    [{ type: "object", city: { type: "string" }, required: ["city"] }, ["/city"]],
    [{ city: "string" }, ["/city"]],
    [{ type: "object", required: ["city"] }, ["/required"]],
    [{ type: "object" }, [""]],
    [{ type: "object", properties: {} }, []],
    [{ type: "object", additionalProperties: true }, []],
    [{ type: "object", additionalProperties: false }, []],
    [undefined, []],
  ])("parameters %j get warnings at %j", (parameters, pointers) => {
    expect(schemaWarnings([{ name: "f", parameters }]).map(({ pointer }) => pointer)).toEqual(pointers);
  });
});

test("what zod coerces is written as a string, and comes back as a date or a bigint", async () => {
  const parameters = z.object({
    at: z.coerce.date(),
    days: z.array(z.coerce.date()),
    id: z.coerce.bigint(),
    parent: z.coerce.bigint().default(1n),
  });
  const written = { at: "2031-02-03T04:05:06Z", days: ["2031-02-28"], id: "9007199254740993" };
  const model = scriptedModel([{ name: "f", arguments: written }]);
  const call = await new Generator([{ name: "f", parameters }], model).generate("Go");
  expect(call.arguments).toEqual({
    at: new Date(written.at),
    days: [new Date("2031-02-28")],
    id: 9007199254740993n,
    parent: 1n,
  });
});
