import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  BudgetTooSmallError,
  batch,
  ContextOverflowError,
  Generator,
  InvalidSchemaError,
  NothingToQuoteError,
} from "../../src/index.ts";
import { FAMILIES, FAMILY_NAMES } from "../support/call-families.ts";
import { randomModel } from "../support/fake-models.ts";
import { rambling, writing } from "../support/family-models.ts";

const QUOTED = { type: "string", "x-quote": true } as const;
const DATE = { ...QUOTED, format: "date" } as const;
const book = (properties, required = Object.keys(properties)) => ({
  name: "book",
  parameters: { type: "object", properties, required },
});
const calling = (json) =>
  writing(FAMILIES.json, `<tool_call>\n{"name": "book", "arguments": ${json}}</tool_call>`);
const valueAt = (value, path) =>
  path
    .split("/")
    .slice(1)
    .reduce((outer, key) => outer[key], value);

const AWKWARD = [
  ..."ab \n\"'\\é語😀\u0001",
  "</parameter>",
  "\n</parameter>\n",
  "</｜X｜arg>",
  "<|q|>",
  "null",
  "12",
];

describe.each(FAMILY_NAMES)("in the syntax %s", (name) => {
  const family = FAMILIES[name];

  test("the model's own quotation is written, and found", async () => {
    const generator = new Generator(
      [book({ city: QUOTED, nights: {}, late: {}, tags: { items: QUOTED } })],
      writing(family, family.calls[0]),
    );
    const { calls } = await generator.respond("😀 Two nights in Oslo, a b", {
      parallel: false,
      maxTokens: 300,
    });
    expect(calls[0].quotes).toEqual([
      { path: "/city", message: 0, start: 17, end: 21 },
      { path: "/tags/0", message: 0, start: 23, end: 26 },
    ]);
  });

  test("any model writes only excerpts, at any budget", async () => {
    const texts = fc.string({ unit: fc.constantFrom(...AWKWARD), minLength: 8, maxLength: 20 });
    const functions = [
      book({ long: { ...QUOTED, minLength: 8 }, list: { type: "array", items: QUOTED, minItems: 1 } }),
    ];
    const property = fc.asyncProperty(
      texts,
      fc.nat(),
      fc.integer({ min: 60, max: 250 }),
      async (text, seed, maxTokens) => {
        const call = await new Generator(functions, rambling(family, seed))
          .generate(text, { maxTokens, temperature: 1, seed })
          .catch((error) => fc.pre(!(error instanceof BudgetTooSmallError)) ?? Promise.reject(error));
        expect(call.quotes).toHaveLength(1 + call.arguments.list.length);
        for (const { path, start, end } of call.quotes)
          expect(text.slice(start, end)).toBe(valueAt(call.arguments, path));
      },
    );
    await fc.assert(property, {
      seed: Number(process.env.SEED ?? 1),
      numRuns: Number(process.env.RUNS ?? 4),
      endOnFailure: true,
    });
  });
});

test("a made-up value is overruled", async () => {
  const call = await new Generator([book({ day: DATE })], calling('{"day": "2024-05-01"}')).generate(
    "Not 2024-13-45 but 2024-06-07.",
  );
  expect(call.arguments).toEqual({ day: "2024-06-07" });
});

test("real vocabularies quote any script", async () => {
  const text = "Договор № 7: 東京で会いましょう 🦜 مرحبا";
  const parameters = z.object({ part: z.string().min(5).max(12).meta({ "x-quote": true }) });
  for (const seed of [1, 2, 3]) {
    const call = await new Generator([{ name: "f", parameters }], randomModel("qwen3", seed)).generate(text);
    expect(text.slice(call.quotes[0].start, call.quotes[0].end)).toBe(call.arguments.part);
  }
});

test("user and tool messages are quoted, and no others", async () => {
  const call = { id: "a", type: "function", function: { name: "book", arguments: "{}" } };
  const messages = [
    { role: "system", content: "2001-01-01" },
    { role: "user", content: "When?" },
    { role: "assistant", content: "2002-02-02", tool_calls: [call] },
    {
      role: "tool",
      tool_call_id: "a",
      content: [
        { type: "text", text: "On" },
        { type: "text", text: "2003-03-03" },
      ],
    },
  ];
  const generator = new Generator([book({ day: DATE })], calling("{}"));
  expect((await generator.generate(messages)).quotes).toEqual([
    { path: "/day", message: 3, start: 3, end: 13 },
  ]);
  await expect(generator.generate(messages.slice(0, 3))).rejects.toThrow(NothingToQuoteError);
});

test("a batch counts a row's own messages, and a row with nothing to quote fails alone", async () => {
  const generator = new Generator([book({ day: DATE })], calling("{}"));
  const rows = [{ prompt: "Soon" }, { prompt: "On 2003-03-03" }];
  const results = [];
  for await (const result of batch(rows, generator, { system: "Book." })) results.push(result);
  expect(results).toMatchObject([
    { error: expect.stringContaining("no text to quote") },
    { quotes: [{ path: "/day", message: 0, start: 3, end: 13 }] },
  ]);
});

test("of equal excerpts, each item gets the one nearest to its other values", async () => {
  const text = "Annie waits. 5 for Ann. Bob owes 5. 5 for Ann.";
  const items = [
    { who: "Ann", sum: "5" },
    { who: "Bob", sum: "5" },
    { who: "Ann", sum: "5" },
  ];
  const output = { type: "array", items: { properties: { who: QUOTED, sum: QUOTED } } };
  const model = writing(FAMILIES.json, JSON.stringify(items).replace(/[:,]/g, "$& "));
  const reply = await new Generator([], model).respond(text, { output });
  expect(reply.output).toEqual(items);
  expect(reply.quotes.map(({ start }) => start)).toEqual([19, 13, 24, 33, 42, 36]);
  expect(Object.keys(reply.confidence)).toEqual(["0", "1", "2"]);
});

describe("where the text holds nothing that fits", () => {
  const model = calling('{"day": "2024-05-01"}');

  test("an optional value is left out", async () => {
    const call = await new Generator([book({ day: DATE }, [])], model).generate("Soon.");
    expect([call.arguments, call.quotes]).toEqual([{}, []]);
  });

  test("a required one is an error that names its place", async () => {
    await expect(new Generator([book({ day: DATE })], model).generate("Soon.")).rejects.toThrow(
      'The request holds no text to quote for the schema of function "book" at #/properties/day: nothing in it looks like a date',
    );
    await expect(new Generator([], model).respond("Soon.", { output: DATE })).rejects.toThrow(
      NothingToQuoteError,
    );
  });

  test("another function can still be called, also to fetch what an answer needs", async () => {
    const generator = new Generator([book({ day: DATE }), { name: "ping" }], model);
    expect((await generator.generate("Soon.")).name).toBe("ping");
    expect(await generator.chooseFunction("Soon.")).toBe("ping");
    expect((await generator.respond("Soon.", { output: DATE, parallel: false })).calls[0].name).toBe("ping");
    await expect(generator.respond("Soon.", { toolChoice: "book" })).rejects.toThrow(NothingToQuoteError);
  });
});

test("a text that is far past the context is refused as that, and is not searched", async () => {
  const model = calling("{}");
  const text = "no date ".repeat(8 * model.contextSize);
  await expect(new Generator([book({ day: DATE })], model).generate(text)).rejects.toThrow(
    ContextOverflowError,
  );
  await expect(new Generator([], model).respond(text, { output: DATE })).rejects.toThrow(
    ContextOverflowError,
  );
});

test("a mark that can have no effect is refused", () => {
  const compile = (list) => () => new Generator([book({ list })], calling("{}"));
  expect(compile({ type: "array", "x-quote": true })).toThrow(InvalidSchemaError);
  expect(compile({ propertyNames: QUOTED })).toThrow("only values can be quoted");
  expect(compile({ "x-quote": "true" })).toThrow("true or false");
});

test.each(["json", "tags as text", "python"])("the only way on is drafted in the syntax %s", async (name) => {
  const model = writing(FAMILIES[name], FAMILIES[name].calls[0]);
  const drafted = [];
  const predict = (tokens, options) => {
    const runs = [...(options.guesses ?? [])].flatMap((guess) => guess.tokens);
    drafted.push(Buffer.concat(runs.map((token) => model.vocabulary.bytes(token) ?? Buffer.of())).toString());
    return model.predict(tokens, options);
  };
  await new Generator([book({ city: QUOTED })], { ...model, predict }).generate("at Oslo main station");
  expect(drafted).toContainEqual(expect.stringMatching(/^ main /));
});
