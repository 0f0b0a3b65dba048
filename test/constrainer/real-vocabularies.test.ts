import { describe, expect, it } from "vitest";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { EnumConstraint, RegexConstraint } from "../../src/constrainer/text-constraints.ts";
import { loadTokenizer, TOKENIZER_NAMES } from "../support/vocabularies.ts";
import { maskErrors } from "./support.ts";

const string = (keywords) => ({ type: "string", ...keywords });
const json = (schema, text, options?) => [text, () => new JsonSchemaConstraint(schema, options)];

const SAMPLES = [
  json(
    { properties: { order: true, orderId: { type: "integer" } } },
    '{"orderId": 12, "x\\"": [true], "x": "é😀"}',
  ),
  json(
    { additionalProperties: false, properties: { a: { maximum: 250.5 }, b: true } },
    '{\n  "a": -1.5e3\n}',
  ),
  json({ propertyNames: { pattern: "^(in|out)s?$" } }, '{"in": 1, "ins": 2, "out": 3}', {
    whitespace: "spaced",
  }),
  json(string({ minLength: 3, maxLength: 12 }), '"hello\\n 世界"'),
  json(string({ pattern: "^[a-z]+(-[a-z]+)*$", minLength: 6, maxLength: 14 }), '"well-known"'),
  json({ anyOf: [string({ format: "date" }), { enum: ["never", "2020 or so"] }] }, '"2020-02-29"'),
  json({ uniqueItems: true, items: string({ maxLength: 2 }) }, '["a","ab",""]', { whitespace: "compact" }),
  ["yes, 12", () => new RegexConstraint(/(yes|no), \d+/)],
  ['naïve "x"', () => new EnumConstraint(["na", 'naïve "x"'])],
];

describe.each(TOKENIZER_NAMES)("with the vocabulary of %s", (name) => {
  it.each(SAMPLES)("the mask equals a check of every token along %j", (text, constraint) => {
    const { vocabulary, tokenize } = loadTokenizer(name);
    const matcher = constraint().start(vocabulary);
    for (const token of tokenize(text)) {
      expect(maskErrors(matcher, vocabulary)).toEqual([]);
      expect(matcher.accept(token)).toBe(true);
    }
    expect(matcher.canEnd()).toBe(true);
  });
});
