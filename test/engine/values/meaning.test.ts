import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { JsonSchema } from "../../../src/index.ts";
import { FAMILY_NAMES } from "../../support/call-families.ts";
import { callWith, type Meant, replyOf } from "./support.ts";

const ajv = new Ajv2020({ strict: false });
const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 25) };

const [INTEGER, NUMBER, TEXT] = ["integer", "number", "string"].map((type) => ({ type }));
const DATE = { type: "string", format: "date" };
const ROOMS = { enum: ["kitchen", "living_room", "office"] };
const bare = (text: string): Meant => ({ bare: text });

const numberSchemas = fc
  .record({
    type: fc.constantFrom("integer", "number"),
    minimum: fc.integer({ min: -50, max: 120 }),
    span: fc.constantFrom(9, 99, 380, 5000, 1e7),
    multipleOf: fc.constantFrom(undefined, undefined, 5),
  })
  .map(({ span, multipleOf, ...rest }) => ({
    ...rest,
    maximum: rest.minimum + span,
    ...(multipleOf && { multipleOf }),
  }));
const numbers = fc
  .tuple(
    fc.oneof(fc.integer({ min: -200, max: 600 }), fc.integer({ min: 0, max: 9e6 })),
    fc.constantFrom(1, 1, 4),
  )
  .map(([units, divisor]) => units / divisor);
const SPELLINGS: ((number: number) => Meant)[] = [
  (number) => bare(String(number)),
  (number) => bare(String(number).replace(/\d/, "00$&")),
  (number) => bare(number.toLocaleString("en-US")),
  (number) => bare(number.toFixed(2).replace(".", ",")),
  (number) => String(number),
];

const words = fc.string({ unit: fc.constantFrom(..."abpé東17"), minLength: 1, maxLength: 6 });
const phrases = fc.array(words, { minLength: 1, maxLength: 3 }).map((each) => each.join(" "));

describe.each(FAMILY_NAMES)("a model that writes %s", (name) => {
  /** The model gets its value where that is valid, and otherwise a problem. A stream says the same. */
  async function expectValueOrProblem(
    schema: JsonSchema,
    meant: Meant,
    value: unknown,
    request: string,
    temperature: number,
  ) {
    const { reply, sums } = await replyOf(name, schema, callWith(name, meant), request, { temperature });
    if (ajv.validate(schema, value)) {
      expect(reply.calls.map((call) => call.arguments)).toEqual([
        { city: value, nights: 2, late: true, tags: ["a b"] },
      ]);
      expect(reply.calls).toMatchObject(sums.calls);
      expect([reply.problems, reply.calls[0].coerced]).toEqual([[], undefined]);
    } else {
      expect(reply).toMatchObject({
        calls: [],
        problems: [{ path: "/city", reason: "invalid", meant: value }],
      });
      for (const { argumentsJson } of sums.calls) expect(() => JSON.parse(argumentsJson)).toThrow();
      expect(sums.rejected).toEqual(sums.calls.map(({ id }) => id));
    }
    expect(sums.text).toBe(reply.message.content ?? "");
  }

  test("gets the number that it is sure of, or a problem", async () => {
    const property = fc.asyncProperty(
      numberSchemas,
      numbers,
      fc.constantFrom(...SPELLINGS),
      fc.constantFrom(0, 1),
      (schema, number, spell, temperature) =>
        expectValueOrProblem(schema, spell(number), number, "Go.", temperature),
    );
    await fc.assert(property, RUNS);
  });

  test("gets the string that it copies from the request, or a problem", async () => {
    const schemasFor = (text: string) =>
      fc.oneof(
        fc.tuple(words, fc.nat(6), fc.boolean()).map(([other, length, isListed]) => ({
          enum: [
            ...new Set([
              `${text}z${other}`,
              [...text].slice(0, length).join("").concat("z"),
              ...(isListed ? [text] : []),
            ]),
          ],
        })),
        fc
          .tuple(fc.nat(6), fc.nat(8))
          .map(([minLength, more]) => ({ ...TEXT, minLength, maxLength: minLength + more })),
        fc.constantFrom("^[abp]+$", "^[0-9]{4}$", "^[^ ]+ [^ ]+$").map((pattern) => ({ ...TEXT, pattern })),
      );
    const cases = phrases.chain((text) => fc.tuple(fc.constant(text), schemasFor(text)));
    const property = fc.asyncProperty(cases, ([text, schema]) =>
      expectValueOrProblem(schema, text, text, `Take ${text}, please.`, 0),
    );
    await fc.assert(property, RUNS);
  });

  test.each<[JsonSchema, Meant, unknown]>([
    [INTEGER, bare("004217"), 4217],
    [INTEGER, bare("2,300"), 2300],
    [INTEGER, bare("5.0"), 5],
    [INTEGER, bare("1e3"), 1000],
    [INTEGER, bare("+7"), 7],
    [NUMBER, bare("1,080.00"), 1080],
    [NUMBER, bare("1.234,50"), 1234.5],
    [NUMBER, bare("1 200"), 1200],
    [NUMBER, bare("12,5"), 12.5],
    [NUMBER, bare(".5"), 0.5],
    [{ type: "boolean" }, "True", true],
    [{ type: "boolean" }, bare("1"), true],
    [{ ...TEXT, format: "date-time" }, "2026-03-04T10:00:00+0200", "2026-03-04T10:00:00+02:00"],
    [{ type: "array", items: NUMBER }, bare("(52.5, 13.4)"), [52.5, 13.4]],
    [INTEGER, bare("[7]"), 7],
    [{ ...TEXT, pattern: "^[0-9]{5}$" }, bare("02134"), "02134"],
    [{ ...TEXT, pattern: "^[A-Z]{2}-[0-9]{4}$" }, "kx-4410", "KX-4410"],
    [ROOMS, "Kitchen", "kitchen"],
    [ROOMS, "Living room", "living_room"],
    [DATE, "17.08.2027", "2027-08-17"],
    [DATE, "03/27/2026", "2026-03-27"],
    [DATE, "2026/3/4", "2026-03-04"],
    [DATE, "3. März 2026", "2026-03-03"],
    [DATE, "March 4th, 2026", "2026-03-04"],
    [{ enum: ["07:30", "19:30"] }, "7:30 pm", "19:30"],
    [{ type: "array", items: TEXT }, "red", ["red"]],
    [{ ...TEXT, "x-quote": true }, "harbour light", "Harbour\n  Light"],
    [{ ...TEXT, "x-quote": true }, "1200", "1,200"],
  ])("%j takes %j as %j", async (schema, meant, city) => {
    const { reply, sums } = await replyOf(
      name,
      schema,
      callWith(name, meant),
      "Pay Harbour\n  Light 1,200 euros.",
    );
    expect(reply.calls).toMatchObject([{ arguments: { city, nights: 2, late: true } }]);
    expect(reply.calls).toMatchObject(sums.calls);
    expect(reply.calls[0].coerced).toBeUndefined();
    expect(reply.calls[0].confidence.arguments.city).toBeGreaterThan(0.99);
  });

  test.each<[JsonSchema, Meant, string, unknown]>([
    [{ ...NUMBER, maximum: 500 }, bare("1,200"), "at most 500", 500],
    [{ ...INTEGER, minimum: 100 }, bare("40"), "at least 100", 100],
    [{ ...INTEGER, minimum: 1, maximum: 9 }, bare("-5"), "at least 1", 1],
    [{ enum: [200, 400] }, bare("4000"), "one of 200, 400", 400],
    [{ anyOf: [{ ...INTEGER, multipleOf: 5 }, { type: "null" }] }, bare("14"), "multiple of 5", 15],
    [INTEGER, bare("1.200"), "could mean 1.2 or 1200", 1],
    [{ ...NUMBER, multipleOf: 0.01 }, bare("19.999"), '19.999 for "city": it must be a multiple', 20],
    [INTEGER, bare("[1, 2]"), "must be an integer", 1],
    [INTEGER, bare("2*60"), "must be an integer", 2],
    [DATE, "04/02/2026", "could mean 2026-02-04 or 2026-04-02", expect.any(String)],
    [DATE, "2027-02-30", "not a valid date", expect.stringContaining("2027-02")],
    [{ enum: ["mW", "MW"] }, "mw", "could mean MW or mW", expect.any(String)],
    [{ enum: ["Leeds", "Porto"] }, "Portsmouth", "one of", "Porto"],
    [{ const: "Porto" }, "Portsmouth", 'must be "Porto"', "Porto"],
    [{ ...TEXT, maxLength: 5 }, "Portsmouth", "more than 5 characters", "Ports"],
    [{ ...TEXT, "x-quote": true }, "Portsm", "whole words", "Portsmouth"],
  ])("%j refuses %j: %s", async (schema, meant, why, closest) => {
    const script = callWith(name, meant);
    const { reply } = await replyOf(name, schema, script, "Send 2 mw to Portsmouth.");
    expect(reply).toMatchObject({
      calls: [],
      problems: [{ name: "book", path: "/city" }],
      finishReason: "stop",
    });
    expect(reply.message).toEqual({ role: "assistant", content: expect.stringContaining(why) });

    const coerced = await replyOf(name, schema, script, "Send 2 mw to Portsmouth.", { coerce: true });
    const [call] = coerced.reply.calls;
    expect(call).toMatchObject({ arguments: { city: closest, nights: 2 }, coerced: ["/city"] });
    expect(call.confidence.arguments.city).toBeLessThan(0.01);
    expect(coerced.reply.calls).toMatchObject(coerced.sums.calls);
  });

  test("a list loses no item in silence", async () => {
    const schema = { type: "array", items: INTEGER, maxItems: 2 };
    const { reply } = await replyOf(
      name,
      schema,
      callWith(name, bare(name === "delimited" ? "[1,02,3]" : "[1, 02, 3]")),
    );
    expect(reply.problems).toMatchObject([{ path: "/city", keyword: "maxItems", meant: [1, 2, 3] }]);
  });

  test("a wording of its own is cut at maxLength, and marked", async () => {
    const script = callWith(name, "A lovely stay by the sea");
    const { reply } = await replyOf(name, { ...TEXT, maxLength: 8 }, script, "Go.", { toolChoice: "book" });
    expect(reply.calls).toMatchObject([{ arguments: { city: "A lovely" }, coerced: ["/city"] }]);
    expect(reply.calls[0].confidence.arguments.city).toBeLessThan(0.01);
  });

  test("a long copy is a problem, however early the mask stops it", async () => {
    const text = Array.from({ length: 60 }, (_, index) => `word${index}`).join(" ");
    const { reply } = await replyOf(name, { ...TEXT, maxLength: 8 }, callWith(name, text), text);
    expect(reply.problems).toMatchObject([{ keyword: "maxLength", meant: text }]);
  });
});

test("a raw string that holds its closing tag is a problem", async () => {
  const text = "End it with </parameter> and stop.";
  const { reply } = await replyOf("tags as text", TEXT, callWith("tags as text", text));
  expect(reply).toMatchObject({ calls: [], problems: [{ path: "/city", reason: "invalid", meant: text }] });
});

test.each(["Oslo", "x".repeat(300)])(
  "an unclosed last string does not swallow the end of the call",
  async (city) => {
    const script = `<tool_call>\n<function=book>\n<parameter=nights>\n2\n</parameter>\n<parameter=city>\n${city}\n</function>\n</tool_call>`;
    const { reply, sums } = await replyOf("tags as text", TEXT, script);
    expect(reply.calls.map((call) => call.arguments)).toEqual([{ nights: 2, city }]);
    expect(reply.calls).toMatchObject(sums.calls);
  },
);

test.each([
  ['"She said "no" twice"', 'She said "no" twice'],
  ['"Say "no""', 'Say "no"'],
  ['"one\ntwo"', "one\ntwo"],
  [String.raw`"\d+\.\w"`, String.raw`\d+\.\w`],
  ["'Oslo'", "Oslo"],
  ['"""one\ntwo"""', "one\ntwo"],
])("the JSON string %s keeps all its text", async (written, city) => {
  const { reply, sums } = await replyOf("json", TEXT, callWith("json", bare(written)));
  expect(reply.calls).toMatchObject([{ arguments: { city, nights: 2 } }]);
  expect(reply.calls).toMatchObject(sums.calls);
});

test("a 64-bit id keeps every digit, in its value and in a problem", async () => {
  const script = callWith("json", bare("01790123456789012345"));
  expect((await replyOf("json", INTEGER, script)).reply.calls[0].argumentsJson).toContain(
    " 1790123456789012345,",
  );
  const { problems } = (await replyOf("json", { ...INTEGER, maximum: 9 }, script)).reply;
  expect(problems[0].meant).toBe("1790123456789012345");
});

test("an object where a list is due becomes its first item", async () => {
  const schema = { type: "array", items: { type: "object" } };
  const scripts = Object.fromEntries(
    Object.entries({ '{"a": 1}': 0.8, "[]": 0.05, '[{"a": 1}]': 0.15 }).map(([text, share]) => [
      callWith("json", bare(text)),
      share,
    ]),
  );
  expect((await replyOf("json", schema, scripts)).reply.calls[0].arguments).toMatchObject({
    city: [{ a: 1 }],
  });
});

test("the mask does not lead a model on through an escape", async () => {
  const scripts = {
    [callWith("json", "garage")]: 0.9,
    [callWith("json", bare(String.raw`"\u006fffice"`))]: 0.09,
    [callWith("json", "kitchen")]: 0.01,
  };
  const { reply } = await replyOf("json", ROOMS, scripts, "Go.", { toolChoice: "book" });
  expect(reply.calls[0]).toMatchObject({
    argumentsJson: expect.stringContaining('"kitchen"'),
    coerced: ["/city"],
  });
  expect(reply.calls[0].confidence.arguments.city).toBeCloseTo(0.01);
});

test("a time without a zone is marked", async () => {
  const { reply } = await replyOf(
    "json",
    { ...TEXT, format: "date-time" },
    callWith("json", "2026-03-04T10:00"),
    "At 10.",
  );
  expect(reply.calls).toMatchObject([{ arguments: { city: "2026-03-04T10:00:00Z" }, coerced: ["/city"] }]);
});

test("doubt about the cents of a number does not let the mask shorten it", async () => {
  const shares = { "1499": 0.3, "1499.0": 0.25, "1499.00": 0.3, "14": 0.15 };
  const scripts = Object.fromEntries(
    Object.entries(shares).map(([text, share]) => [callWith("json", bare(text)), share]),
  );
  const { reply } = await replyOf("json", { ...NUMBER, maximum: 1000 }, scripts, "Pay 1,499.00");
  expect(reply.problems).toMatchObject([{ reason: "invalid", meant: 1499 }]);
});

const PLACE = { type: "object", properties: { name: TEXT } };

test.each<[JsonSchema, string, object]>([
  [
    { type: "array", items: PLACE, maxItems: 1 },
    '[{"name": "pear"}, {"name": "fig"}]',
    { keyword: "maxItems", message: expect.stringContaining('add "fig"') },
  ],
  [{ type: "array", items: INTEGER, minItems: 3 }, "[255, 128]", { reason: "missing", path: "/city" }],
  [{ type: "array", items: INTEGER }, "[1, null, 2]", { reason: "missing", path: "/city/1" }],
  [{ type: "array", items: INTEGER }, "[[1, 2], [3]]", { meant: [1, 2], path: "/city/0" }],
  [PLACE, '[{"name": "pears"}, {"name": "figs"}]', { keyword: "type", path: "/city" }],
  [TEXT, "null", { reason: "missing", path: "/city" }],
])("%j loses nothing of %s in silence", async (schema, written, problem) => {
  const { reply } = await replyOf("json", schema, callWith("json", bare(written)), "Buy pears and figs.");
  expect(reply.calls).toEqual([]);
  expect(reply.problems[0]).toMatchObject(problem);
});
