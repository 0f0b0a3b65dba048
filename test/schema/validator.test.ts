import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { createValidator } from "../../src/schema/validator.ts";

const validatorOf = (schema: JsonSchema) => createValidator(readSchema(schema));
const range = (length: number) => Array.from({ length }, (_, index) => index);

type Row = [name: string, schema: JsonSchema, valid: string[], invalid: string[]];

function verdicts(rows: Row[]) {
  test.each(rows)("%s", (_name, schema, valid, invalid) => {
    const validate = validatorOf(schema);
    expect([...valid, ...invalid].filter((text) => validate(text) === undefined)).toEqual(valid);
  });
}

describe("numbers are judged on their text", () => {
  verdicts([
    ["decimal multiples", { multipleOf: 0.01 }, ["19.99", "-0", "1e300"], ["19.999", "1e-999999999"]],
    [
      "a 64-bit bound",
      { items: { minimum: 2n ** 53n + 1n } },
      ["[9007199254740993]"],
      ["[9007199254740992]"],
    ],
    ["a rounded int64 maximum", { maximum: 2 ** 63 }, ["9223372036854775807"], ["9223372036854775808"]],
    ["a long double is exact", { minimum: -(2 ** 63) }, ["-9223372036854775808"], ["-9223372036854775809"]],
    ["a short double is a decimal", { minimum: 1e23 }, ["1e23"], ["99999999999999999999999"]],
    ["a bound after JSON.parse", { exclusiveMaximum: 1 }, ["0.9999999999999999"], ["0.99999999999999999"]],
    ["integers", { type: "integer" }, ["1.0", "1.5e1", "9".repeat(400)], ["1.00000000000000000001"]],
    [
      "draft 4 integers",
      { $schema: "http://json-schema.org/draft-04/schema", type: "integer" },
      ["1"],
      ["1.0"],
    ],
    [
      "enum",
      { enum: [{ a: 2n ** 53n + 1n, b: 1 }] },
      ['{"b":1.0,"a":9007199254740993}'],
      ['{"b":1,"a":9007199254740992}'],
    ],
    [
      "uniqueItems",
      { uniqueItems: true },
      ["[9007199254740992,9007199254740993]", '[1,"1e0"]'],
      ["[[1],[10e-1]]"],
    ],
    ["Infinity", true, ["1e308"], ["[1e309]"]],
  ]);
});

describe("Ajv's own faults are worked around", () => {
  verdicts([
    ...["__proto__", "constructor", "toString", ""].flatMap((key): Row[] => {
      const holding = (value: string) => `{"${key}":${value}}`;
      const properties = { [key]: { type: "integer" } };
      return [
        [
          `property "${key}"`,
          { properties, additionalProperties: false },
          ["{}", holding("1")],
          [holding("1.5")],
        ],
        [`required "${key}"`, { not: { required: [key] } }, ["{}"], [holding("1")]],
        [`dependency of "${key}"`, { dependencies: { [key]: ["a"] } }, ["{}"], [holding("1")]],
        [
          `unevaluated "${key}"`,
          { patternProperties: { z: true }, unevaluatedProperties: false },
          ["{}"],
          [holding("1")],
        ],
      ];
    }),
    [
      "contains after a tuple",
      { not: { prefixItems: [{ type: "null" }], contains: true } },
      ["[]"],
      ["[null]"],
    ],
    ["contains in a loop", { items: { contains: { const: 1 } } }, ["[[1],[1]]"], ["[[1],[]]"]],
    ["contains evaluates", { contains: { type: "string" }, unevaluatedItems: false }, ['["a"]'], ['["a",1]']],
    [
      "a lone if evaluates",
      { if: { properties: { a: { const: 1 } } }, unevaluatedProperties: false },
      ['{"a":1}'],
      ['{"a":2}'],
    ],
    ["an empty enum", { properties: { a: { enum: [] } } }, ["{}"], ['{"a":1}']],
  ]);
});

describe("hard schemas", () => {
  const deep = range(500).reduce<JsonSchema>((inner) => ({ type: "object", properties: { a: inner } }), {
    type: "null",
  });
  const nested = (leaf: string) => `${'{"a":'.repeat(500)}${leaf}${"}".repeat(500)}`;
  const doubling = (keyword: string) =>
    range(100).reduce<JsonSchema>((inner) => ({ [keyword]: [inner, inner] }), { type: "null" });
  const wide = Object.fromEntries(range(3000).map((index) => [`p${index}`, { type: "null" }]));

  verdicts([
    ["500 levels", deep, [nested("null")], [nested("1")]],
    ["2^100 paths through allOf", doubling("allOf"), ["null"], ["1"]],
    ["2^100 paths through anyOf", doubling("anyOf"), ["null"], ["1"]],
    [
      "3,000 properties",
      { properties: wide, additionalProperties: false },
      ['{"p2999":null}'],
      ['{"p3000":null}'],
    ],
    [
      "3,000 alternatives",
      { oneOf: [0, ...range(3000), 1].map((value) => ({ const: value })) },
      ["2", "2999"],
      ["0", "1", "-1"],
    ],
    ["a backtracking pattern", { pattern: "^(a+)+$" }, ['"aaa"'], [`"${"a".repeat(100)}!"`]],
    [
      "a pattern past its bound, under not",
      { not: { pattern: "^(a+)+\\1$" } },
      ['"b"'],
      [`"${"a".repeat(100)}!"`],
    ],
    [
      "a value deeper than the stack",
      { items: { $ref: "#" } },
      ["[[]]"],
      [`${"[".repeat(1e5)}${"]".repeat(1e5)}`],
    ],
  ]);
});

test.each<[JsonSchema, string, string]>([
  [{ required: ["a"] }, "{}", "the value must have required property 'a'"],
  [{ items: { properties: { "a/b": { maximum: 1 } } } }, '[{},{"a/b":2}]', "/1/a~1b must be <= 1"],
  [{ additionalProperties: false }, '{"a":1}', "/a is not allowed"],
  [{ enum: ["a", "b"] }, "1", 'the value must be one of "a", "b"'],
  [{ items: { format: "date" } }, '["2023-02-29"]', '/0 must match format "date"'],
  [
    { propertyNames: { maxLength: 1 } },
    '{"ab":1}',
    "/ab has a name that must NOT have more than 1 characters",
  ],
  [
    { anyOf: [{ type: "null" }, { items: false }] },
    "[1]",
    "the value must match an alternative: /0 is not allowed, or must be null",
  ],
  [{ oneOf: [{}, {}] }, "1", "the value must match only one of the alternatives, but matches several"],
  [true, "{", "the text is not JSON"],
])("the message for %j says what to change", (schema, text, message) => {
  expect(validatorOf(schema)(text)).toContain(message);
});

test("agrees with stock Ajv on random schemas, where that has no known fault", () => {
  const key = fc.constantFrom("a", "b", "ab");
  const small = fc.nat(2);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(null, true, 0, 1, 1.5, 2, "", "a", "ab"),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    ),
  }));
  const { schema } = fc.letrec((tie) => {
    const inner = tie("schema");
    const list = fc.array(inner, { minLength: 1, maxLength: 3 });
    const one = (keywords: string[], of: fc.Arbitrary<unknown>) => fc.tuple(fc.constantFrom(...keywords), of);
    const leaf = fc.oneof(
      one(["type"], fc.constantFrom("null", "integer", "number", "string", "array", "object")),
      one(["minimum", "exclusiveMaximum", "maxLength", "minItems", "maxProperties"], small),
      one(["const"], value),
      one(["pattern"], key),
      one(["uniqueItems"], fc.boolean()),
      one(["required"], fc.uniqueArray(key)),
      one(["dependentRequired"], fc.dictionary(key, fc.uniqueArray(key))),
    );
    const applicator = fc.oneof(
      one(["allOf", "anyOf", "oneOf", "prefixItems"], list),
      one(["not", "if", "then", "else", "items", "additionalProperties", "propertyNames"], inner),
      one(["properties", "patternProperties", "dependentSchemas"], fc.dictionary(key, inner, { maxKeys: 2 })),
    );
    const objectOf = (entry: fc.Arbitrary<[string, unknown]>) =>
      fc.array(entry, { maxLength: 3 }).map(Object.fromEntries);
    return {
      schema: fc.oneof(
        { maxDepth: 3, depthSize: "large" },
        objectOf(leaf),
        objectOf(fc.oneof(leaf, applicator, applicator)),
      ),
    };
  });
  const ajv = new Ajv2020({ strict: false, allErrors: true });
  const seen = { true: 0, false: 0 };
  const property = fc.property(schema, fc.array(value, { minLength: 10 }), (generated, values) => {
    const [ours, theirs] = [validatorOf(generated as JsonSchema), ajv.compile(generated as JsonSchema)];
    for (const each of values) {
      expect(ours(JSON.stringify(each)) === undefined).toBe(theirs(each));
      seen[`${theirs(each)}`]++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(500);
});
