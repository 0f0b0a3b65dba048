import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  extract,
  Generator,
  type JsonSchema,
  type Message,
  type TracedToken,
  TruncatedOutputError,
  ValidationError,
  ValueRejectedError,
} from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { FAMILIES } from "../support/call-families.ts";
import { rambling, writing } from "../support/family-models.ts";
import { collect } from "./fixtures.ts";

const SEND = {
  name: "send",
  parameters: {
    type: "object",
    properties: {
      to: { enum: ["Ana", "Bo"] },
      euros: { type: "number", maximum: 500, description: "The amount. Cents go after the point." },
    },
    required: ["to", "euros"],
  },
} as const;
const send = (to: string, euros: number) => ({ name: "send", arguments: { to, euros } });
const TOO_MUCH = {
  name: "send",
  path: "/euros",
  reason: "invalid",
  meant: 1200,
  keyword: "maximum",
  message: 'I cannot use 1200 for "euros": it must be at most 500.',
};

describe("a value that the schema forbids", () => {
  const generator = () => new Generator([SEND], scriptedModel([send("Ana", 1200)]));

  test("gives a reply that tells the user", async () => {
    const trace: TracedToken[] = [];
    const reply = await generator().respond("Send 1200 to Ana", { onToken: (token) => trace.push(token) });
    expect(reply).toMatchObject({ calls: [], problems: [TOO_MUCH], finishReason: "stop" });
    expect(reply.message).toEqual({ role: "assistant", content: TOO_MUCH.message });
    expect(trace.filter(({ origin }) => origin === "unmasked").map(({ text }) => text)).toEqual(["0"]);
    expect(trace).toHaveLength(reply.usage.completionTokens);
  });

  test("is thrown where there is no reply, with no retry", async () => {
    for (const result of [generator().generate("Go"), generator().generateArguments("Go", "send")]) {
      const error = await result.catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ValueRejectedError);
      expect(error).toBeInstanceOf(ValidationError);
      expect(error).toMatchObject({ problems: [TOO_MUCH], message: TOO_MUCH.message });
    }
  });

  test("is thrown under a prompter without a format too", async () => {
    const prompter = {
      prompt: (input: unknown, _: unknown, name?: string) => `${input}\nCall: ${name ? `${name} ` : ""}`,
    };
    const own = new Generator([SEND], scriptedModel([send("Ana", 1200)]), { prompter });
    await expect(own.generate("Go")).rejects.toMatchObject({ problems: [TOO_MUCH] });
  });

  test("becomes the closest valid one with `coerce`", async () => {
    expect(await generator().generate("Go", { coerce: true })).toMatchObject({
      arguments: { to: "Ana", euros: 500 },
      coerced: ["/euros"],
      confidence: { arguments: { to: 1, euros: 0 } },
    });
  });

  test("costs no other call of the reply, and its own is never streamed whole", async () => {
    const model = scriptedModel([{ calls: [send("Bo", 20), send("Ana", 1200), send("Bo", 30)] }]);
    const { reply, sums } = await collect(new Generator([SEND], model).stream("Go"));
    expect(reply.calls).toMatchObject([send("Bo", 20), send("Bo", 30)]);
    expect(reply.message.tool_calls).toHaveLength(2);
    expect(sums.calls.filter(({ id }) => !sums.rejected.includes(id))).toEqual(
      reply.calls.map(({ id, name, argumentsJson }) => ({ id, name, argumentsJson })),
    );
    expect(sums.calls[1]).toMatchObject({ id: sums.rejected[0], argumentsJson: '{"to": "Ana"' });
    expect(sums.text).toBe(TOO_MUCH.message);
  });

  test.each<[JsonSchema, unknown, string]>([
    [{ type: "integer", maximum: 500 }, 1200, ""],
    [{ type: "array", items: SEND.parameters }, [{ to: "Bo", euros: 1200 }], "/0/euros"],
  ])("fails the structured answer %j", async (output, value, path) => {
    const answer = new Generator([], scriptedModel([{ output: value }])).respond("Go", { output });
    await expect(answer).rejects.toMatchObject({
      name: "ValueRejectedError",
      problems: [{ path, meant: 1200 }],
    });
  });

  test("is not laundered by the retry of a refinement", async () => {
    const parameters = z.object({ euros: z.number().refine((euros) => euros <= 500, "too much") });
    const pay = (request: string) =>
      new Generator(
        [{ name: "pay", parameters }],
        scriptedModel([1200, 500].map((euros) => ({ name: "pay", arguments: { euros } }))),
      ).generate(request);
    await expect(pay("Pay twelve hundred.")).rejects.toMatchObject({
      problems: [{ path: "/euros", meant: 1200 }],
    });
    expect((await pay("Pay what you like.")).arguments).toEqual({ euros: 500 });
  });
});

test.each([1, 2, 3, 4, 5, 6])("a model that only babbles gets a marked call (seed %i)", async (seed) => {
  const call = await new Generator([SEND], rambling(FAMILIES.json, seed)).generate("Go", { maxTokens: 80 });
  expect(call.coerced).toContain("/to");
  expect(call.confidence.arguments.to).toBeLessThan(0.1);
});

describe("a required value that the model is unsure of", () => {
  const TEXT = { type: "string" };
  const NUMBER = { type: "number" };
  const DATE = { type: "string", format: "date" };

  function unsureOf(key: string, schema: object, [first, second]: readonly unknown[], required = [key]) {
    const call = (value: unknown) =>
      `<tool_call>\n{"name": "f", "arguments": {"days": 3, "${key}": ${JSON.stringify(value)}}}</tool_call>`;
    const parameters = { type: "object", properties: { days: NUMBER, [key]: schema }, required };
    return new Generator(
      [{ name: "f", parameters }],
      writing(FAMILIES.json, { [call(first)]: 0.6, [call(second)]: 0.4 }),
    );
  }

  test.each<[string, object, unknown[], string]>([
    ["euros", NUMBER, [100, 50], "Send money in 3 days"],
    ["guests", NUMBER, [1, 2], "Book a table"],
    ["city", TEXT, ["New York", "Oslo"], "The weather, please"],
    ["zip_code", TEXT, ["12345", "x"], "Ship it"],
    ["zone", { ...NUMBER, description: "1 for Bangkok, 2 for Phuket" }, [1, 2], "In Phuket"],
    ["id", TEXT, ["trace12345", "x"], "Show the trace"],
    ["day", DATE, ["2022-05-01", "2023-05-01"], "3 days off for two people"],
    ["room", { enum: ["bedroom", "office"] }, ["bedroom", "office"], "Heat the bathroom"],
    ["to", { enum: ["Carlos", "Bo"] }, ["Carlos", "Bo"], "Pay Carla"],
    ["tags", { type: "array", items: TEXT }, [["red"], ["blue"]], "Tag it"],
  ])("is asked for where nobody gave it: %s", async (key, schema, values, request) => {
    const { reply, sums } = await collect(unsureOf(key, schema, values).stream(request));
    expect(reply).toMatchObject({ calls: [], problems: [{ name: "f", path: `/${key}`, reason: "missing" }] });
    expect(reply.message.content).toMatch(new RegExp(`^What should I use for "${key}".*\\?$`));
    expect(() => JSON.parse(sums.calls[0].argumentsJson)).toThrow();
  });

  const looked: Message[] = [
    { role: "user", content: "Close my ticket" },
    {
      role: "assistant",
      tool_calls: [{ id: "a", type: "function", function: { name: "find", arguments: "{}" } }],
    },
    { role: "tool", tool_call_id: "a", content: '{"ticket": 4217}' },
    { role: "user", content: "Go on" },
  ];
  test.each<[string, object, unknown[], string | Message[]]>([
    ["euros", NUMBER, [1200, 50], "Send twelve hundred"],
    ["rate", NUMBER, [0.05, 5], "At 5 percent"],
    ["quantity", NUMBER, [1, 2], "Order a pizza"],
    ["city", TEXT, ["Zurich, CH", "Oslo"], "Weather in Zürich"],
    ["day", DATE, ["2022-05-01", "2023-05-01"], "From tomorrow"],
    ["unit", TEXT, ["km", "mi"], "In kilometers"],
    ["kind", TEXT, ["City", "Town"], "List the cities"],
    ["phase", TEXT, ["condensation", "x"], "I am condensing it"],
    ["zone", { ...NUMBER, description: "1 for Bangkok, 2 for Phuket" }, [2, 1], "In Phuket"],
    ["ticket", NUMBER, [4217, 1], looked],
    ["unit", { ...TEXT, default: "km" }, ["km", "mi"], "How far?"],
    ["fileContent", TEXT, ["print(1)", "x"], "Write a script"],
    ["poem", TEXT, ["Roses are red and so is wine", "x"], "Go"],
  ])("stands where it was given, supplied or composed: %s", async (key, schema, values, input) => {
    const { calls } = await unsureOf(key, schema, values).respond(input);
    expect(calls.map((call) => [call.arguments, call.coerced])).toEqual([
      [{ days: 3, [key]: values[0] }, undefined],
    ]);
  });

  test("stands where it is optional, where a call is required, and marked with `coerce`", async () => {
    const generator = unsureOf("euros", NUMBER, [100, 50]);
    expect((await unsureOf("euros", NUMBER, [100, 50], []).respond("Go")).calls).toHaveLength(1);
    expect((await generator.generate("Go")).arguments).toEqual({ days: 3, euros: 100 });
    expect((await generator.respond("Go", { coerce: true })).calls).toMatchObject([{ coerced: ["/euros"] }]);
  });

  test("is asked for with the choices of a short list", async () => {
    const { message } = await unsureOf("room", { enum: ["hall", "office"] }, ["hall", "office"]).respond(
      "Heat it",
    );
    expect(message.content).toBe('What should I use for "room": "hall" or "office"?');
  });

  test("one that the model leaves out is asked for in the schema's words, unless it is a constant", async () => {
    const script = [{ name: "send", arguments: { to: "Ana" } }];
    const reply = await new Generator([SEND], scriptedModel(script)).respond("Pay Ana");
    expect(reply.message.content).toBe('What should I use for "euros" (The amount)?');

    const parameters = {
      ...SEND.parameters,
      properties: { ...SEND.parameters.properties, euros: { const: 5 } },
    };
    const fixed = await new Generator([{ name: "send", parameters }], scriptedModel(script)).respond(
      "Pay Ana",
    );
    expect(fixed.calls).toMatchObject([send("Ana", 5)]);
  });
});

test.each<[string, JsonSchema, unknown]>([
  ['{"year": 1933}', { type: "integer" }, 1933],
  ['{"type": "string", "city": "Oslo"}', { type: "string" }, "Oslo"],
  ['["Bo"]', { enum: ["Ana", "Bo"] }, "Bo"],
  ["Bo", { enum: ["Ana", "Bo"] }, "Bo"],
])("the answer %s is read as the scalar that is due", async (written, output, value) => {
  const reply = await new Generator([], writing(FAMILIES.json, written)).respond("Go", { output });
  expect([reply.output, reply.coerced, reply.confidence]).toEqual([
    value,
    undefined,
    { "": expect.closeTo(1) },
  ]);
});

test("extraction leaves out an item that the model is unsure of, and that shares no word with the text", async () => {
  const names = Array.from({ length: 25 }, (_, index) => `${String.fromCharCode(65 + index)}oe`);
  const model = writing(
    FAMILIES.json,
    Object.fromEntries(names.map((name) => [`[{"name": "${name}"}]`, 0.04])),
  );
  const schema = z.object({ name: z.string() });
  expect(await extract("Nobody came.", schema, { model })).toEqual([]);
  expect(await extract("Aoe came.", schema, { model })).toMatchObject([{ value: { name: "Aoe" } }]);
});

test("`quoteFrom` keeps a quotation to the current turn", async () => {
  const parameters = z.object({ to: z.string().meta({ "x-quote": true }) });
  const generator = new Generator(
    [{ name: "f", parameters }],
    scriptedModel(() => ({ name: "f", arguments: { to: "Ana" } })),
  );
  const messages: Message[] = [
    { role: "user", content: "Pay Ana" },
    { role: "assistant", content: "Done." },
    { role: "user", content: "Now Bo" },
  ];
  expect((await generator.generate(messages)).quotes).toMatchObject([{ message: 0, start: 4 }]);
  await expect(generator.generate(messages, { quoteFrom: "turn" })).rejects.toMatchObject({
    problems: [{ meant: "Ana", keyword: "x-quote" }],
  });
});

test("arguments that the caller's budget cut are not returned bare", async () => {
  const functions = [{ name: "f", parameters: z.object({ amount: z.int() }) }];
  const generator = new Generator(
    functions,
    scriptedModel([{ name: "f", arguments: { amount: 123456789 } }]),
  );
  const error = await generator.generateArguments("Go", "f", { maxLength: 14 }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TruncatedOutputError);
  expect(error).toMatchObject({ cutBy: "budget", partial: { amount: 12 } });
});

test("`generate` shows the model what `respond` does for one required call", async () => {
  const seen = async (ask: (generator: Generator) => Promise<unknown>) => {
    const model = writing(
      FAMILIES.json,
      '<tool_call>\n{"name": "send", "arguments": {"to": "Bo", "euros": 7}}</tool_call>',
    );
    await ask(new Generator([SEND, { name: "stop" }], model) as Generator);
    return model.seen;
  };
  const byRespond = await seen((generator) =>
    generator.respond("Go", { toolChoice: "required", parallel: false }),
  );
  expect(await seen((generator) => generator.generate("Go"))).toBe(byRespond);
  expect(byRespond).toContain('"euros": 7');
});
