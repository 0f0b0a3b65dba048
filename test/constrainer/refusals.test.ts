import { describe, expect, it } from "vitest";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { EnumConstraint, RegexConstraint } from "../../src/constrainer/text-constraints.ts";
import { Vocabulary } from "../../src/constrainer/vocabulary.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { createValidator } from "../../src/schema/validator.ts";
import { HOSTILE_SCHEMAS, LARGE_SCHEMAS } from "../support/extreme-schemas.ts";
import { produces, start, walk } from "./support.ts";

const BACKREFERENCE = { type: "string", pattern: "^(.)\\1$" };
const failure = (fields) => expect.objectContaining(fields);

describe("what the mask cannot enforce", () => {
  it("is refused by keyword and pointer, even where it is optional", () => {
    expect(() => start({ properties: { a: { items: BACKREFERENCE } } })).toThrow(
      failure({ name: "UnsupportedSchemaError", keyword: "pattern", pointer: "/properties/a/items/pattern" }),
    );
    expect(() => start({ type: "array", not: { uniqueItems: true } })).toThrow(failure({ keyword: "not" }));
  });

  it("is listed when left to validation, and the rest still holds", () => {
    const constraint = new JsonSchemaConstraint(
      { items: { ...BACKREFERENCE, maxLength: 2 } },
      { unsupported: "validate" },
    );
    expect(constraint.unenforced).toEqual([
      { keyword: "pattern", pointer: "/items/pattern", reason: expect.stringMatching(/backreference/) },
    ]);
    expect(['["aa"]', '["ab"]', '["aaa"]'].map((text) => produces(constraint, text))).toEqual([
      true,
      true,
      false,
    ]);
  });

  it("takes any number of odd patterns", () => {
    const properties = Object.fromEntries(
      Array.from({ length: 300 }, (_, index) => [index, { ...BACKREFERENCE }]),
    );
    const constraint = new JsonSchemaConstraint({ properties }, { unsupported: "validate" });
    expect(constraint.unenforced).toHaveLength(300);
    expect(['{"7":"ab"}', '{"7":1}'].map((text) => produces(constraint, text))).toEqual([true, false]);
  });

  it("falls back on the type alone once too much is refused", () => {
    const prefixItems = Array.from({ length: 150 }, () => ({ not: { uniqueItems: true } }));
    const constraint = new JsonSchemaConstraint({ type: "array", prefixItems }, { unsupported: "validate" });
    expect(constraint.unenforced).toMatchObject([{ keyword: "prefixItems", pointer: "/prefixItems" }]);
    expect(["[[1,1]]", "{}"].map((text) => produces(constraint, text))).toEqual([true, false]);
  });

  it.each([
    [{ not: BACKREFERENCE }, '"ab"'],
    [{ oneOf: [BACKREFERENCE, { const: "ab" }] }, '"ab"'],
    [{ if: BACKREFERENCE, then: false }, '"ab"'],
    [{ contains: BACKREFERENCE, maxContains: 1 }, '["aa","ab"]'],
    [{ patternProperties: { "(.)\\1": true }, additionalProperties: false }, '{"aa":1}'],
  ])("never costs a valid value once left out: %j", (schema, text) => {
    expect(produces(new JsonSchemaConstraint(schema, { unsupported: "validate" }), text)).toBe(true);
  });
});

it.each([
  [false, ""],
  [{ type: "integer", minimum: 1.2, maximum: 1.8 }, ""],
  [
    { type: "object", required: ["a"], properties: { a: { type: "string", minLength: 2, maxLength: 1 } } },
    "/properties/a",
  ],
  [{ type: "array", uniqueItems: true, minItems: 3, items: { type: "boolean" } }, ""],
  [{ type: "array", minItems: 1, items: { $ref: "#" } }, "/items"],
])("says where %j has no value", (schema, pointer) => {
  expect(() => start(schema)).toThrow(failure({ name: "UnsatisfiableSchemaError", pointer }));
});

it.each(Object.entries(LARGE_SCHEMAS))("enforces %s", (_name, build) => {
  const schema = build();
  const constraint = new JsonSchemaConstraint(schema);
  const text = walk(start(schema), [1, 6, 11, 16, 21, 26]);
  expect(produces(constraint, text)).toBe(true);
  expect(createValidator(readSchema(schema))(text)).toBeUndefined();
});

it.each(Object.entries(HOSTILE_SCHEMAS))("refuses %s by name", (_name, { build, keyword }) => {
  expect(() => start(build())).toThrow(failure({ name: "UnsupportedSchemaError", keyword }));
});

it.each([
  () => start({}, { whitespace: "none" }),
  () => new EnumConstraint([]),
  () => new EnumConstraint([1]),
  () => new RegexConstraint("("),
  () => new Vocabulary([Uint8Array.of(1)], { endTokens: [1] }),
])("names a bad argument: %s", (build) => {
  expect(build).toThrow(failure({ name: "InvalidArgumentError" }));
});
