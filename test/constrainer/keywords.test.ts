import { describe, expect, it } from "vitest";
import { z } from "zod";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { endingOf, forcedBytes } from "../../src/constrainer/state.ts";
import { feed, nextCharacters, produces, start } from "./support.ts";

function check(schema, valid: string[], invalid: string[], options?) {
  const constraint = new JsonSchemaConstraint(schema, options);
  expect(valid.filter((text) => !produces(constraint, text))).toEqual([]);
  expect(invalid.filter((text) => produces(constraint, text))).toEqual([]);
}

function after(schema, text: string, options?) {
  const matcher = start(schema, options);
  expect(feed(matcher, text)).toBe(true);
  return matcher;
}

describe("strings", () => {
  it("counts code points, however they are spelled", () => {
    check(
      { minLength: 2, maxLength: 2 },
      ['"😀é"', '"\\ud83d\\ude00\\n"', '"\\u0061b"'],
      ['"😀"', '"\\ud83d\\ude00"', '"abc"'],
    );
  });

  it("refuses lone surrogates, raw controls and unknown escapes", () => {
    check(
      { type: "string" },
      ['"\\/\\u00E9"'],
      ['"\\ud83d"', '"\\ude00"', '"\\ud83d\\u0041"', '"\n"', '"\\x41"'],
    );
  });

  it.each([
    [[0xc0, 0x80]],
    [[0xe0, 0x80, 0x80]],
    [[0xed, 0xa0, 0x80]],
    [[0xf4, 0x90, 0x80, 0x80]],
    [[0x80]],
    [[0xc3]],
  ])("refuses the ill-formed UTF-8 %j", (bytes) => {
    expect(produces(new JsonSchemaConstraint({}), Uint8Array.of(0x22, ...bytes, 0x22))).toBe(false);
  });

  it("holds a format, a pattern and a length at once", () => {
    const schema = { format: "email", pattern: "\\.org$", maxLength: 9 };
    check(schema, ['"ab@cd.org"'], ['"abc@cd.org"', '"ab@cd.com"', '"abcde.org"']);
    expect(nextCharacters(after(schema, '"abc'))).toBe("@\\");
  });

  it("knows the calendar", () => {
    check(
      { format: "date" },
      ['"2000-02-29"', '"2024-02-29"'],
      ['"1900-02-29"', '"2023-02-29"', '"2023-04-31"'],
    );
  });

  it("takes a Standard Schema, with the lookaheads that zod emits", () => {
    check(z.email(), ['"a.b@example.org"'], ['".a@example.org"', '"a..b@example.org"']);
  });
});

describe("numbers", () => {
  it("refuses a digit as soon as no number can begin so", () => {
    expect(nextCharacters(after({ type: "integer", minimum: 10, maximum: 23 }, "2"))).toBe(".0123Ee");
    expect(nextCharacters(start({ type: "integer", minimum: 0, maximum: 3 }))).toBe("0123");
  });

  it("keeps exclusive bounds true after JSON.parse", () => {
    check(
      { exclusiveMinimum: 0, exclusiveMaximum: 1 },
      ["0.9999999999999999", "5e-05"],
      ["0.99999999999999999", "1e-400", "0", "1"],
    );
  });

  it("reads multiples as decimals", () => {
    check({ multipleOf: 0.01 }, ["19.99", "0.070", "1e-2"], ["19.991", "1e-3"]);
  });

  it("is exact for 64-bit integers", () => {
    check({ type: "integer", maximum: 2n ** 63n - 2n }, ["9223372036854775806"], ["9223372036854775807"]);
    check({ type: "integer", maximum: 2 ** 63 }, ["9223372036854775807"], ["9223372036854775808"]);
    check({ multipleOf: 3 }, ["9007199254740993"], ["9007199254740992"]);
  });

  it("allows nothing that would overflow or run on", () => {
    check(
      { type: "number" },
      ["1e308", "-0", "-0e1", "1".repeat(40)],
      ["1e309", "1".repeat(41), "01", "1.", "1e0001"],
    );
  });

  it("reaches magnitudes that need an exponent", () => {
    check({ minimum: 1e300 }, ["1.5e300"], ["1e299"]);
  });
});

describe("objects", () => {
  it("takes each key once, in any spelling", () => {
    check(
      { properties: { a: true } },
      ['{"b":1,"a":1,"bb":2}'],
      ['{"a":1,"\\u0061":1}', '{"b":1,"c":1,"b":1}'],
    );
  });

  it("offers no comma when no key is left", () => {
    expect(nextCharacters(after({ propertyNames: { pattern: "^[ab]$" } }, '{"a":true,"b":true'))).toBe("}");
  });

  it("keeps room for the keys that are still required", () => {
    const schema = { maxProperties: 2, required: ["z"], dependentRequired: { a: ["b"] } };
    expect(after(schema, '{"a').allows(0x22)).toBe(false);
    expect(Buffer.from(forcedBytes(after(schema, '{"b":1,"').state)).toString()).toBe('z"');
  });

  it("makes the last chance to differ from a negated object count", () => {
    const schema = {
      properties: { a: true, b: true },
      additionalProperties: false,
      not: { additionalProperties: { type: "number" } },
    };
    expect(nextCharacters(after(schema, '{"a":1,"b":'))).toBe('"[fnt{');
  });

  it("ends a recursive object without recursing", () => {
    const self = () => ({ $ref: "#" });
    const schema = {
      type: "object",
      not: { propertyNames: { const: "a" } },
      properties: { b: self() },
      patternProperties: { "^b$": self() },
    };
    expect(Buffer.from(endingOf(after(schema, '{"b":').state, 100)).toString()).toBe('{"":0}}');
  });

  it("follows enforceOrder, and skips what is optional", () => {
    check({ enforceOrder: ["b", "a"] }, ['{"b":1,"c":1,"a":1}', '{"a":1}'], ['{"a":1,"b":1}']);
    expect(after({ enforceOrder: ["b", "a"], required: ["b"] }, '{"a').allows(0x22)).toBe(false);
  });

  it("keeps the order of the schema when asked", () => {
    check({ properties: { z: true, a: true } }, ['{"z":1,"a":1}'], ['{"a":1,"z":1}'], { keyOrder: "schema" });
  });

  it("without extra keys, allows the declared ones, through combinators too", () => {
    const options = { extraKeys: false };
    const schema = {
      properties: { a: true },
      allOf: [{ required: ["b"] }],
      anyOf: [{ properties: { c: true } }],
    };
    check(schema, ['{"a":1,"b":1,"c":1}'], ['{"b":1,"d":1}'], options);
    check({ type: "object" }, ['{"x":1}'], [], options);
    check({ properties: {}, additionalProperties: true }, ['{"x":1}'], [], options);
    check({ properties: {}, patternProperties: { "^x": true } }, ['{"x1":1}'], ['{"y":1}'], options);
    check({ type: "object", properties: { a: true }, minProperties: 2 }, ['{"a":1,"b":1}'], [], options);
  });
});

describe("arrays", () => {
  it("compares unique items by value", () => {
    check(
      { uniqueItems: true },
      ['[1,"1",[1],{"a":1},{"a":2}]'],
      ["[1,1.0]", '["a","\\u0061"]', '[{"a":1,"b":2},{"b":2,"a":1}]'],
    );
  });

  it("leaves a later item the only value that it can have", () => {
    const schema = { uniqueItems: true, minItems: 2, prefixItems: [{ enum: [1, 2] }, { const: 1 }] };
    expect(nextCharacters(after(schema, "["))).toBe("2");
  });

  it("ends with the items it must contain, even where filler is shorter", () => {
    const schema = { uniqueItems: true, contains: { enum: [1, "a long value"] }, minContains: 2 };
    expect(Buffer.from(endingOf(after(schema, "[1,").state, 100)).toString()).toBe('"a long value"]');
  });

  it("ends a recursive unique array with a long item rather than with itself", () => {
    const schema = {
      type: "array",
      uniqueItems: true,
      minItems: 2,
      items: { anyOf: [{ $ref: "#" }, { enum: [1, "a long value"] }] },
    };
    expect(Buffer.from(endingOf(start(schema).state, 100)).toString()).toBe('[1,"a long value"]');
  });

  it("makes recursive items differ without recursing", () => {
    const items = { type: "object", properties: { a: { $ref: "#" } } };
    const matcher = start({ type: "array", uniqueItems: true, minItems: 2, items });
    expect(Buffer.from(endingOf(matcher.state, 100)).toString()).toBe('[{},{"":0}]');
  });

  it("does not make items differ by undeclared keys", () => {
    const schema = { uniqueItems: true, items: { type: "object", properties: {} } };
    expect(nextCharacters(after(schema, "[{}", { extraKeys: false }))).toBe("]");
  });

  it("keeps room for what it must contain", () => {
    expect(nextCharacters(after({ maxItems: 2, contains: { type: "null" } }, "[1,"))).toBe("n");
  });
});

describe("whitespace", () => {
  it("is flexible but bounded by default", () => {
    check({}, ['{\r\n\t"a" : [ 1 , 2 ]\r\n}'], [`[${" ".repeat(100)}]`]);
  });

  it("can be fixed, which forces the separators", () => {
    check({}, ['{"a": [1, 2]}'], ['{"a":[1, 2]}', '{ "a": 1}'], { whitespace: "spaced" });
    check({}, ['{"a":[1,2]}'], ['{"a": 1}'], { whitespace: "compact" });
    const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
    const matcher = start(schema, { whitespace: "spaced", extraKeys: false });
    expect(Buffer.from(forcedBytes(matcher.state)).toString()).toBe('{"city": "');
  });
});

it("leaves the state unchanged when it refuses a token", () => {
  const matcher = after({ const: [1] }, "[");
  expect([0x32, -1, 1e9, 256].map((token) => matcher.accept(token))).toEqual([false, false, false, false]);
  expect(feed(matcher, "1]") && matcher.accept(256)).toBe(true);
});
