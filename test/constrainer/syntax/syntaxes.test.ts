import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { controlBytes, nextControls } from "../../../src/constrainer/control-bytes.ts";
import { END } from "../../../src/constrainer/grammar.ts";
import { JsonGrammar } from "../../../src/constrainer/json-grammar.ts";
import { Matcher } from "../../../src/constrainer/matcher.ts";
import { advance, endingOf, forcedBytes, type State } from "../../../src/constrainer/state.ts";
import { beginArguments } from "../../../src/constrainer/syntax/arguments.ts";
import { JsonReader } from "../../../src/constrainer/syntax/json-reader.ts";
import { finish } from "../../../src/constrainer/syntax/translation.ts";
import { Vocabulary } from "../../../src/constrainer/vocabulary.ts";
import { byJsonType, mapSyntax, type Syntax } from "../../../src/core/argument-syntax.ts";
import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../../../src/core/errors.ts";
import { writeCalls } from "../../../src/prompters/formats/write-calls.ts";
import { readSchema } from "../../../src/schema/read-schema.ts";
import { createValidator } from "../../../src/schema/validator.ts";
import { jsonValue, picks, schema } from "../arbitraries.ts";
import { maskErrors, tokensIn } from "../support.ts";

// SEED and RUNS explore further than the suite has time for.
const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 40) };

/** In these, `§` and `¶` are control tokens. */
const SYNTAXES = {
  "text tags": { kind: "tagged", beforeKey: "\n<p=", afterKey: ">\n", afterValue: "\n</p>" },
  "control tags": { kind: "tagged", beforeKey: "§", afterKey: "¶§", afterValue: "</¶>" },
  "typed tags": {
    kind: "tagged",
    beforeKey: '<p n="',
    afterKey: '" s="',
    byType: byJsonType((type) => `${type === "string"}">`),
    afterValue: "</p>",
    wrapper: ["<![CDATA[", "]]>"],
  },
  python: { kind: "python" },
  "control quotes": { kind: "delimited", quote: "§" },
  "text quotes": { kind: "delimited", quote: "<q>" },
} satisfies Record<string, Syntax<string>>;
type Name = keyof typeof SYNTAXES | "json";

const toMarkup = (text: string) =>
  text
    .split(/([§¶])/)
    .filter(Boolean)
    .map((piece) => ({ "§": 1000, "¶": 1001 })[piece] ?? piece);
const toBytes = (text: string) =>
  Buffer.concat(
    toMarkup(text).map((piece) => (typeof piece === "number" ? controlBytes(piece) : Buffer.from(piece))),
  );

const SPANNING = [
  "\n</p>",
  "</p>",
  "</",
  "p>\n<p=",
  ">\n",
  'a"',
  "a'",
  "',",
  '="',
  "=1,",
  "a:",
  '"a":',
  " a",
  ",\n ",
  "\n<p=b>\n",
  "b>",
  "})",
  "]]>",
  "<q>",
  "<q>,a",
  "ab",
  "12",
  "null",
  "None",
  "True",
  "\\n",
  "\\'",
  "\\x4",
  "\\u00",
  "é",
  "😀",
];
const VOCABULARY = new Vocabulary(
  // Without 0xFF, which only a control token may begin with.
  [
    ...Array.from({ length: 255 }, (_, byte) => Uint8Array.of(byte)),
    ...SPANNING.map((text) => Buffer.from(text)),
  ],
  { endTokens: [] },
);
const LIKELY = new Set(Buffer.from(`"',:=[]{}()<>/abcpn012- \n\\`));

function compile(name: Name, source, options = {}) {
  const root = readSchema(source);
  const grammar = new JsonGrammar(root, {
    whitespace: "spaced",
    objectOnly: true,
    nullOmits: true,
    plainNumbers: true,
    ...options,
  });
  const spelt =
    name === "json" ? undefined : beginArguments(grammar, mapSyntax(SYNTAXES[name], toMarkup), finish);
  const translate = (bytes: Iterable<number>) => {
    const reader = new JsonReader(grammar.begin(END), spelt);
    return reader.read(bytes) + reader.end();
  };
  const start = spelt ?? grammar.begin(END);
  const read = (text: string) =>
    advance(start, toBytes(text))?.canEnd ? translate(toBytes(text)) : undefined;
  return { start, translate, read, validate: createValidator(root) };
}

function compileOrSkip(...given: Parameters<typeof compile>) {
  try {
    return compile(...given);
  } catch (error) {
    fc.pre(!(error instanceof UnsupportedSchemaError || error instanceof UnsatisfiableSchemaError));
    throw error;
  }
}

/** Follows `steps` through the masks and control tokens, and then the state's own ending. */
function walk(start: State, steps: readonly number[]): number[] {
  const bytes: number[] = [];
  let state = start;
  for (const [index, pick] of steps.entries()) {
    const matcher = new Matcher(state, VOCABULARY);
    if (index % 4 === 0) expect(maskErrors(matcher, VOCABULARY), String(Buffer.from(bytes))).toEqual([]);
    const tokens = tokensIn(matcher.mask());
    const likely = tokens.filter((token) => LIKELY.has(token) || token > 254);
    const texts = (pick % 5 > 0 && likely.length > 0 ? likely : tokens).map((token) =>
      VOCABULARY.bytes(token),
    );
    const controls = nextControls(state).map(controlBytes);
    const pool = controls.length > 0 && (pick % 3 === 0 || texts.length === 0) ? controls : texts;
    if (pool.length === 0 && state.canEnd) break;
    const piece = pool[Math.floor(pick / 15) % pool.length];
    if (!piece) throw new Error(`Dead end after ${Buffer.from(bytes)}`);
    state = advance(state, piece) as State;
    bytes.push(...piece);
    endingOf(state, 10_000);
  }
  return [...bytes, ...endingOf(state, 100_000)];
}

// The generated schema is the value of an argument, or describes the arguments themselves.
const parameters = fc.oneof(
  schema
    .filter((source) => !JSON.stringify(source).includes("$ref"))
    .map((a) => ({ properties: { a, b: a }, required: ["a"] })),
  schema,
);

describe.each(["json", ...Object.keys(SYNTAXES)] as Name[])("in %s", (name) => {
  it("random walks meet no dead end, give valid arguments, and mask as a check of every token does", () => {
    const options = fc.record({ keyOrder: fc.constantFrom("any", "schema"), extraKeys: fc.boolean() });
    const property = fc.property(parameters, options, picks, picks, (source, chosen, ...walks) => {
      const { start, translate, validate } = compileOrSkip(name, source, chosen);
      for (const steps of walks) {
        const json = translate(walk(start, steps));
        expect(validate(json), json).toBeUndefined();
      }
    });
    fc.assert(property, settings);
  });

  it.runIf(name !== "json")("valid arguments can be written, and read back as they were", () => {
    const format = { open: "", beforeArguments: "", close: "", arguments: SYNTAXES[name] };
    const values = fc.array(
      fc.dictionary(fc.constantFrom("a", "b", "ab"), jsonValue, { noNullPrototype: true }),
      {
        minLength: 20,
        maxLength: 20,
      },
    );
    let written = 0;
    const property = fc.property(parameters, values, (source, instances) => {
      const { read, validate } = compileOrSkip(name, source);
      for (const value of instances.filter((each) => validate(JSON.stringify(each)) === undefined)) {
        const text = writeCalls([{ name: "", arguments: JSON.stringify(value) }], format);
        expect(JSON.parse(read(text) ?? "0"), text).toEqual(value);
        written++;
      }
    });
    fc.assert(property, settings);
    expect(written).toBeGreaterThan(50);
  });
});

const oneArgument = (name: Name, a: object, text: string) =>
  compile(name, { properties: { a }, required: ["a"] })
    .read(text)
    ?.slice('{"a": '.length, -1);

it.each([
  [{ type: ["string", "number"] }, "3", "3"],
  [{ type: ["string", "number"] }, "3 kg", '"3 kg"'],
  [{ anyOf: [{ type: "string" }, { type: "number", maximum: 2 }] }, "3", '"3"'],
  [{ type: "string" }, "null", '"null"'],
  [{ type: "string" }, '"a"\\n\n', '"\\"a\\"\\\\n\\n"'],
  [{ type: ["string", "null"] }, "None", "null"],
  [{ enum: ["None", null] }, "None", '"None"'],
  [{}, "{'k': [True, \"x\"]}", '{"k": [true, "x"]}'],
  [{ type: "integer" }, "9223372036854775807", "9223372036854775807"],
  [{ type: "string" }, "a </p b", '"a </p b"'],
  [{ type: "string" }, "a</p>b", undefined],
  [{ type: "string", minLength: 9 }, "a</p>bcdefgh", undefined],
  [{ const: "a</p>b" }, "a</p>b", '"a</p>b"'],
])("a raw value of %j reads %j as %s", (a, text, json) => {
  expect(oneArgument("text tags", a, `\n<p=a>\n${text}\n</p>`)).toBe(json);
});

it("a wrapped string may hold its closing tag", () => {
  expect(oneArgument("typed tags", { type: "string" }, '<p n="a" s="true"><![CDATA[</p>]]></p>')).toBe(
    '"</p>"',
  );
});

it.each([
  [String.raw`'it\'s "so"'`, 'it\'s "so"'],
  [String.raw`"\x41\u00e9\n\\"`, "Aé\n\\"],
  [String.raw`'\d+'`, String.raw`\d+`],
])("the Python string %s is %j", (text, value) => {
  expect(JSON.parse(oneArgument("python", { type: "string" }, `(a=${text})`) ?? "0")).toBe(value);
});

const TEXT = { type: "string" };
const readJson = (name: Name, source: object, text: string) =>
  JSON.parse(compile(name, source).read(text) ?? "null");
const forcedAfter = (name: Name, source: object, text: string) =>
  String(
    Buffer.from(
      forcedBytes(advance(compile(name, source, { extraKeys: false }).start, toBytes(text)) as State),
    ),
  );

describe("a value without its closing tag", () => {
  it.each([
    [TEXT, "two words", "two words"],
    [TEXT, "", ""],
    [{ enum: ["on", "off"] }, "on", "on"],
    [{ type: ["string", "number"] }, "12", 12],
    [{ type: "boolean" }, "True", true],
    [{ type: "array" }, "[1, 2]", [1, 2]],
  ])("of %j ends at the next declared parameter", (a, text, value) => {
    const source = { properties: { a, b: TEXT, c: TEXT } };
    const expected = { a: value, c: "x", b: "y" };
    expect(readJson("text tags", source, `\n<p=a>\n${text}\n<p=c>\nx\n<p=b>\ny\n</p>`)).toEqual(expected);
    expect(readJson("control tags", source, `§a¶§${text}§c¶§x§b¶§y</¶>`)).toEqual(expected);
    const tag = (key: string, isString = true) => `<p n="${key}" s="${isString}">`;
    const typed = `${tag("a", typeof value === "string")}${text}${tag("c")}x${tag("b")}y</p>`;
    expect(readJson("typed tags", source, typed)).toEqual(expected);
  });

  it.each(["<p=other>\n", "<p=a>\n", "<p=bb>\n", "<p=b"])(
    "keeps %j, which opens no parameter that may come",
    (tag) => {
      const source = { properties: { a: TEXT, b: TEXT }, additionalProperties: true };
      expect(readJson("text tags", source, `\n<p=a>\nx\n${tag}y\n</p>`)).toEqual({ a: `x\n${tag}y` });
    },
  );

  it("is not ended inside a wrapper", () => {
    const inner = '<p n="b" s="true">';
    const text = `<p n="a" s="true"><![CDATA[${inner}]]></p>`;
    expect(readJson("typed tags", { properties: { a: TEXT, b: TEXT } }, text)).toEqual({ a: inner });
  });

  it("is never written by jump-forward", () => {
    const source = { properties: { a: { const: "on" }, b: TEXT }, required: ["a", "b"] };
    expect(forcedAfter("text tags", source, "\n<p=a>\n")).toBe("on\n</p>\n<p=b>\n");
  });
});

describe("whitespace in a literal", () => {
  const value = { k: [1, [], { m: null }], l: {} };
  const layouts = [JSON.stringify(value), JSON.stringify(value, null, 4), JSON.stringify(value, null, "\t")];
  layouts.push('{ "k": [ 1 , [ ] , { "m":  null } ] , "l": { } }');

  it.each(layouts)("may be laid out as %j", (text) => {
    const source = { properties: { a: { type: ["string", "object"] }, b: { type: "integer" } } };
    expect(readJson("text tags", source, `\n<p=a>\n${text}\n</p>`)).toEqual({ a: value });
    expect(readJson("python", source, `(\n  a= ${text},b=2\n)`)).toEqual({ a: value, b: 2 });
    const bare = text.replaceAll('"', "");
    expect(readJson("control quotes", source, `{ a: ${bare},\n b: 2 }`)).toEqual({ a: value, b: 2 });
  });

  it("cannot go on for ever", () => {
    const { start } = compile("python", { properties: { a: { type: "array" } } });
    expect(advance(start, toBytes(`(a=[1,${" ".repeat(30)}`))).toBeDefined();
    expect(advance(start, toBytes(`(a=[1,${" ".repeat(50)}`))).toBeUndefined();
  });

  it.each([
    ["python", "(a=[1, 2], b=3)"],
    ["text quotes", "{a:[1,2],b:3}"],
  ] as const)("is the usual one where jump-forward writes it in %s", (name, text) => {
    const source = { properties: { a: { const: [1, 2] }, b: { const: 3 } }, required: ["a", "b"] };
    const afterFirst = text.indexOf("2") + 2;
    expect(forcedAfter(name, source, text.slice(0, afterFirst))).toMatch(
      name === "python" ? /^, b=/ : /^,b:/,
    );
    expect(forcedAfter(name, source, text.slice(0, text.indexOf(",") + 1))).toMatch(
      name === "python" ? /^ 2/ : /^2/,
    );
  });

  it.each(["python", "text quotes"] as const)("leaves a declared key its own leading space in %s", (name) => {
    const { start, translate } = compile(name, { properties: { " a": { const: 1 } }, required: [" a"] });
    expect(JSON.parse(translate(endingOf(start)))).toEqual({ " a": 1 });
  });
});

describe.each([
  ["control quotes", "§"],
  ["text quotes", "<q>"],
] as const)("with %s", (name, delimiter) => {
  const source = { properties: { a: { type: "object" } }, required: ["a"] };

  it.each(['"', "'", delimiter])("%s around a key is no part of it", (quote) => {
    const text = "{|a|:{|x:y|:1, |z|:{||:2}}}".replaceAll("|", quote);
    expect(readJson(name, source, text)).toEqual({ a: { "x:y": 1, z: { "": 2 } } });
  });

  it("a quote inside a bare key is part of it", () => {
    expect(readJson(name, source, `{a:{it's:1,<5":2}}`)).toEqual({ a: { "it's": 1, '<5"': 2 } });
  });
});
