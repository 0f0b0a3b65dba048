import { expect, test } from "vitest";
import { z } from "zod";
import { extract, Generator, NothingToQuoteError } from "../../../src/index.ts";
import { createFetch } from "../../../src/server/openai/index.ts";
import { scriptedModel } from "../../../src/testing/index.ts";

const QUOTED = { "x-quote": true } as const;
const NUMBER = { type: "number", ...QUOTED } as const;
const DATE = { type: "string", format: "date", ...QUOTED } as const;
const now = "2026-03-10T10:00+01:00";
const holding = (value, rest = {}) => ({
  type: "object",
  properties: { value },
  required: ["value"],
  ...rest,
});

/** A generator whose model sets out to write these words. */
function meaning(parameters, words) {
  const model = scriptedModel(() => ({ name: "act", arguments: { value: words } }));
  return new Generator([{ name: "act", parameters }], model);
}

test("every part of a call holds the value, and its quotation the words", async () => {
  const generator = meaning(holding({ ...NUMBER, maximum: 5000 }), "1.234,50 €");
  const events = [];
  for await (const event of generator.stream("Pay 1.234,50 € now")) events.push(event);
  const { calls, message } = events.at(-1).reply;
  const streamed = events.flatMap((event) => (event.type === "arguments" ? event.delta : [])).join("");
  expect([calls[0].argumentsJson, message.tool_calls[0].function.arguments, streamed]).toEqual(
    Array(3).fill('{"value":1234.5}'),
  );
  expect(calls[0].arguments).toEqual({ value: 1234.5 });
  expect(calls[0].quotes).toEqual([{ path: "/value", message: 0, start: 4, end: 14 }]);
});

const $defs = { plain: { type: "integer" }, marked: NUMBER };
test.each([
  [holding({ ...NUMBER, type: ["integer", "null"] }), "two", 2],
  [holding({ ...NUMBER, type: ["integer", "null"] }), null, null],
  [holding({ $ref: "#/$defs/plain", ...QUOTED }, { $defs }), "two", 2],
  [holding({ $ref: "#/$defs/marked", minimum: 1 }, { $defs }), "two", 2],
  [holding({ type: "array", items: holding(NUMBER) }), [{ value: "two" }], [{ value: 2 }]],
  [holding({ anyOf: [NUMBER, DATE] }), "3 March 2026", "2026-03-03"],
  [holding({ anyOf: [NUMBER, { type: "string" }] }), "3 March 2026", "3 March 2026"],
  [holding(DATE), "2026-04-01", "2026-04-01"],
  [z.object({ value: z.int().nullable().meta(QUOTED) }), "two", 2],
  [
    z.object({
      value: z
        .number()
        .meta(QUOTED)
        .transform((number) => number * 2)
        .optional(),
    }),
    "two",
    4,
  ],
  [z.object({ value: z.iso.date().nullish().meta(QUOTED) }), "3 March 2026", "2026-03-03"],
])("the mark is found in schema %#", async (parameters, words, value) => {
  const call = await meaning(parameters, words).generate("two on 3 March 2026, or 2026-04-01");
  expect(call.arguments).toEqual({ value });
});

test.each([
  ["for twelve hundred", NUMBER, "twelve", 1200, "twelve hundred", false],
  ["for $1.2 million", NUMBER, "1.2", 1_200_000, "1.2 million", false],
  ["for two nights", NUMBER, "2", 2, "two", false],
  ["for twelve hundred", NUMBER, "12000", 1200, "twelve hundred", true],
  ["twelve of the twelve hundred", NUMBER, "twelve", 12, "twelve", false],
  ["due 3 March 2027", DATE, "3 March", "2027-03-03", "3 March 2027", false],
  ["due 3 March 1200 euros", DATE, "3 March", "2026-03-03", "3 March", true],
  ["due 3 March 2027", DATE, "2027-03-03", "2027-03-03", "3 March 2027", false],
  ["the day after tomorrow", DATE, "tomorrow", "2026-03-12", "the day after tomorrow", false],
])("in %j, the whole words are taken (%#)", async (text, schema, written, value, words, isCoerced) => {
  const [call] = (await meaning(holding(schema), written).respond(text, { now })).calls;
  const [{ start, end }] = call.quotes;
  expect([call.arguments, text.slice(start, end), "coerced" in call]).toEqual([{ value }, words, isCoerced]);
});

test.each([
  [{ ...NUMBER, maximum: 500 }, "twelve hundred", { meant: 1200, keyword: "maximum" }, 500],
  [{ ...NUMBER, type: "integer" }, "12,75", { meant: 12.75, keyword: "type" }, 13],
  [DATE, "04/02/2026", { meant: "04/02/2026", keyword: "x-quote" }, "2026-02-04"],
  [DATE, "tomorrow", { meant: "tomorrow", message: expect.stringContaining("`now`") }, undefined],
  [{ type: "array", items: NUMBER, uniqueItems: true }, ["2", "two"], { keyword: "uniqueItems" }, undefined],
])("%j makes a problem of %j", async (schema, words, problem, closest) => {
  const generator = meaning(holding(schema), words);
  const text = `It is ${[words].flat().join(" or ")}`;
  expect(await generator.respond(text)).toMatchObject({
    calls: [],
    problems: [{ path: "/value", ...problem }],
  });
  const { calls, problems } = await generator.respond(text, { coerce: true });
  expect(calls).toMatchObject(closest ? [{ arguments: { value: closest }, coerced: ["/value"] }] : []);
  expect(problems).toHaveLength(closest ? 0 : 1);
});

test("a time is given in UTC where the schema allows no offset", async () => {
  const generator = meaning(z.object({ value: z.iso.datetime().meta(QUOTED) }), "tomorrow at 5pm");
  const call = await generator.generate("Call tomorrow at 5pm", { now });
  expect([call.arguments, call.coerced]).toEqual([{ value: "2026-03-11T16:00:00Z" }, undefined]);
});

test("a request without a number has nothing to quote, and a locale allows its own words for a date", async () => {
  await expect(meaning(holding(NUMBER), "lots").generate("Pay lots")).rejects.toThrow(NothingToQuoteError);
  const call = await meaning(holding(DATE), "gestern").generate("Es war gestern", { now, locale: "de" });
  expect(call.arguments).toEqual({ value: "2026-03-09" });
});

test.each([{ now: "soon" }, { now: "2026-02-30" }, { now: "2026-03-10[Nowhere]" }, { locale: "en_US" }])(
  "%j is refused",
  async (options) => {
    await expect(meaning(holding(NUMBER), "2").generate("2", options)).rejects.toThrow(
      /^(now|locale) must be/,
    );
  },
);

test.each([holding(DATE), z.object({ value: z.iso.date().meta(QUOTED) }).refine(() => true)])(
  "extract reports the item that is in doubt, and keeps the others (%#)",
  async (schema) => {
    const model = scriptedModel(() => ({ output: [{ value: "04/02/2026" }, { value: "3 March 2026" }] }));
    const text = "Due 04/02/2026. Paid 3 March 2026.";
    const rejected = [];
    const items = await extract(text, schema, { model, onRejected: (item) => rejected.push(item) });
    expect(items.map(({ value }) => value)).toEqual([{ value: "2026-03-03" }]);
    expect(rejected).toMatchObject([{ problems: [{ path: "/value", meant: "04/02/2026" }] }]);
    const settled = await extract(text, schema, { model, locale: "en-US" });
    expect(settled.map(({ value }) => value)).toEqual([{ value: "2026-04-02" }, { value: "2026-03-03" }]);
  },
);

test("the server takes the options from a request, or else from its own", async () => {
  const fetch = createFetch(
    scriptedModel(() => ({ output: { value: "1.234" } })),
    { locale: "de" },
  );
  const answerWith = async (surecall) => {
    const format = { type: "json_schema", json_schema: { name: "answer", schema: holding(NUMBER) } };
    const messages = [{ role: "user", content: "Pay 1.234" }];
    const body = JSON.stringify({ model: "local", messages, response_format: format, surecall });
    const init = { method: "POST", headers: { "content-type": "application/json" }, body };
    const { choices, error } = await (await fetch("http://localhost/v1/chat/completions", init)).json();
    return error?.param ?? choices[0].message.content;
  };
  expect(await answerWith({})).toBe('{"value":1234}');
  expect(await answerWith({ locale: "en" })).toBe('{"value":1.234}');
  expect(await answerWith({ now: "soon" })).toBe("surecall.now");
});
