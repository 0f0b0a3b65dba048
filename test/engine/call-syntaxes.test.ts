import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { BudgetTooSmallError, Generator, type TracedToken } from "../../src/index.ts";
import { collect, PING } from "../generator/fixtures.ts";
import {
  BOOK,
  BOOKING,
  BOOKING_JSON,
  FAMILIES,
  FAMILY_NAMES,
  type Family,
} from "../support/call-families.ts";
import { rambling, writing } from "../support/family-models.ts";

const FUNCTIONS = [BOOK, PING];

describe.each(FAMILY_NAMES)("a model that writes %s", (name) => {
  const family: Family = FAMILIES[name];
  const script = family.calls.join("");
  const wanting = (scripts: Parameters<typeof writing>[1]) =>
    new Generator(FUNCTIONS, writing(family, scripts));

  test("calls in its own syntax, is never overruled, and streams JSON", async () => {
    const trace: TracedToken[] = [];
    const { reply, sums, events } = await collect(
      wanting(script).stream("Go", { onToken: (token) => trace.push(token) }),
    );
    const expected = [
      { name: "book", arguments: BOOKING, argumentsJson: BOOKING_JSON },
      { name: "ping", arguments: {}, argumentsJson: "{}" },
    ];
    expect(reply).toMatchObject({ calls: expected.slice(0, family.calls.length), finishReason: "stop" });
    expect(reply.message.content).toBeNull();
    expect(reply.calls).toMatchObject(sums.calls);
    expect(events).toContainEqual({ type: "arguments", index: 0, delta: "s" });
    expect(new Set(trace.map(({ origin }) => origin))).toEqual(new Set(["chosen", "forced"]));
    expect(script.startsWith(trace.map(({ text }) => text).join(""))).toBe(true);
  });

  test("makes one call with `generate`, and says how sure each argument was", async () => {
    const first = script.replace('"7"', '"0"');
    const call = await wanting({ [first]: 0.75, [first.replace("Oslo", "Rome")]: 0.25 }).generate("Go");
    expect(call).toMatchObject({ name: "book", argumentsJson: BOOKING_JSON, finishReason: "stop" });
    expect(call.confidence.arguments).toEqual({
      city: expect.closeTo(0.75, 2),
      nights: expect.closeTo(1, 2),
      late: expect.closeTo(1, 2),
      tags: expect.closeTo(1, 2),
    });
  });

  test("tells a name from a longer one", async () => {
    const functions = [BOOK, { ...BOOK, name: "book_all" }];
    for (const name of ["book", "book_all"]) {
      const model = writing(family, family.calls[0].replace("book", name).replace('"7"', '"0"'));
      const generator = new Generator(functions, model);
      expect((await generator.respond("Go")).calls).toMatchObject([{ name, arguments: BOOKING }]);
      expect(await generator.generate("Go")).toMatchObject({ name, arguments: BOOKING });
    }
  });

  test("writes every digit of a number", async () => {
    const parameters = {
      type: "object",
      properties: { ...BOOK.parameters.properties, nights: { type: "number" } },
    };
    const longer = script.replace(/(nights\W*(?:string="false">|key><value>)?)2/, "$1-120.75");
    const { calls } = await new Generator([{ ...BOOK, parameters }, PING], writing(family, longer)).respond(
      "Go",
    );
    expect(calls[0].arguments).toEqual({ ...BOOKING, nights: -120.75 });
  });

  test("leaves out an optional argument that it gives as null", async () => {
    const withNull = script.replace(/(nights\W*(?:string="false">|key><value>)?)2/, "$1null");
    const { reply, sums } = await collect(wanting(withNull).stream("Go"));
    const json = BOOKING_JSON.replace('"nights": 2, ', "");
    expect([reply.calls[0].argumentsJson, sums.calls[0].argumentsJson]).toEqual([json, json]);
    expect(Object.keys(reply.calls[0].confidence.arguments)).toEqual(["city", "late", "tags"]);
  });

  test("answers in text and in JSON without its markup, with or without functions", async () => {
    const text = "Go to=functions.x, or <b>stay</b>.";
    const output = { type: "object", properties: { n: { type: "integer" } } } as const;
    for (const toolChoice of ["auto", "none"] as const) {
      const answered = await wanting(family.answer(text)).respond("Go", { toolChoice });
      expect([answered.message.content, answered.calls]).toEqual([text, []]);
      const structured = await wanting(family.answer('{"n": 1}')).respond("Go", { toolChoice, output });
      expect(structured.output).toEqual({ n: 1 });
      const begun = await wanting(family.answer("One two")).respond("Go", { toolChoice, prefix: "One" });
      expect(begun.message.content).toBe("One two");
    }
  });

  test.runIf(family.think)("reasons apart from its content, whether or not it was asked to", async () => {
    const thought = family.think?.join("Hm.");
    for (const think of [true, false]) {
      const { reply, sums } = await collect(wanting(thought + family.answer("Yes.")).stream("Go", { think }));
      expect(reply.message).toMatchObject({ reasoning_content: "Hm.", content: "Yes." });
      expect([sums.reasoning, sums.text]).toEqual(["Hm.", "Yes."]);
      const called = await wanting(thought + script).respond("Go", { think });
      expect(called.message).toMatchObject({ reasoning_content: "Hm.", content: null });
      expect(called.calls[0].arguments).toEqual(BOOKING);
    }
    const stopped = await wanting(`${thought}Yes.`).respond("Go", { think: 0, maxTokens: 60 });
    expect(stopped.message.reasoning_content).toBeUndefined();
  });

  test("sees its past calls as it wrote them", async () => {
    const model = writing(family, script.replace('"7"', '"0"').replace('"8"', '"1"'));
    const generator = new Generator(FUNCTIONS, model);
    const { message, calls } = await generator.respond("Go");
    const results = calls.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "done" }) as const);
    await generator.respond([
      { role: "user", content: "Go" },
      message,
      ...results,
      { role: "user", content: "On" },
    ]);
    expect(model.seen.slice(0, model.seen.lastIndexOf("<|user|>"))).toContain(
      `${family.calls[0].replace('"7"', '"0"')}`,
    );
  });

  const validate = new Ajv2020().compile(BOOK.parameters);

  test("keeps every promise while it rambles, at any budget", async () => {
    const options = fc.record(
      {
        seed: fc.nat(),
        temperature: fc.constantFrom(0, 2),
        maxTokens: fc.integer({ min: 0, max: 220 }),
        maxLength: fc.integer({ min: 12, max: 80 }),
        toolChoice: fc.constantFrom("auto", "required", "book"),
        think: fc.boolean(),
      },
      { requiredKeys: ["seed", "maxTokens", "toolChoice"] },
    );
    let made = 0;
    const property = fc.asyncProperty(options, async (asked) => {
      const generator = new Generator(FUNCTIONS, rambling(family, asked.seed));
      const streamed = await collect(generator.stream("Go", asked)).catch((error) => {
        if (!(error instanceof BudgetTooSmallError) || asked.maxTokens > 180) throw error;
      });
      if (!streamed) return;
      const { reply, sums } = streamed;
      made += reply.calls.length;
      expect(reply.calls).toMatchObject(sums.calls.filter(({ id }) => !sums.rejected.includes(id)));
      expect(sums.text).toBe(reply.message.content ?? "");
      for (const call of reply.calls) {
        expect(call.name === "ping" || validate(call.arguments), call.argumentsJson).toBe(true);
        expect(Object.keys(call.confidence.arguments)).toEqual(Object.keys(call.arguments));
      }
      expect(reply.usage.completionTokens).toBeLessThanOrEqual(asked.maxTokens);
      const length = reply.calls.reduce((sum, call) => sum + call.argumentsJson.length, sums.text.length);
      expect(length).toBeLessThanOrEqual(asked.maxLength ?? Number.POSITIVE_INFINITY);
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 25), endOnFailure: true });
    expect(made).toBeGreaterThan(3);
  });

  test("a call that the budget closes says so, and any other is whole", async () => {
    const generator = wanting(script.replace('"7"', '"0"'));
    const reasons = new Set<string>();
    for (let maxTokens = 10; maxTokens < 260; maxTokens += 7) {
      const call = await generator.generate("Go", { maxTokens, functionCall: "book" }).catch((error) => {
        if (!(error instanceof BudgetTooSmallError)) throw error;
      });
      if (!call) continue;
      reasons.add(call.finishReason);
      expect(call.finishReason === "stop", call.argumentsJson).toBe(call.argumentsJson === BOOKING_JSON);
    }
    expect(reasons).toEqual(new Set(["length", "stop"]));
  });
});

test.each([
  "<|channel|>commentary to=functions.book <|constrain|>json<|message|>",
  " to=functions.book<|channel|>commentary<|message|>",
])("channels may also head a call with %s", async (heading) => {
  const reply = await new Generator(FUNCTIONS, writing(FAMILIES.channels, heading + BOOKING_JSON)).respond(
    "Go",
  );
  expect(reply).toMatchObject({ calls: [{ arguments: BOOKING }], message: { content: null } });
});

test("whitespace around markup is the model's choice", async () => {
  const origins = new Set<string>();
  const [book, ping] = FAMILIES["tags as text"].calls;
  const script = `\n\n${book.replace("Oslo\n</parameter>", "Oslo</parameter>\n")}\n\n${ping}\n`;
  const generator = new Generator(FUNCTIONS, writing(FAMILIES["tags as text"], script));
  const reply = await generator.respond("Go", { onToken: ({ origin }) => origins.add(origin) });
  expect(reply).toMatchObject({
    calls: [{ arguments: BOOKING }, { name: "ping" }],
    message: { content: null },
  });
  expect(origins).not.toContain("overruled");
});

test("a format of the user's own may have another syntax, and repeat the name", async () => {
  const name = { special: "$name" };
  const format = {
    open: "<",
    beforeArguments: ">",
    arguments: { kind: "tagged", beforeKey: "[", afterKey: "]", afterValue: ";" },
    close: ["</", name, ">"],
    separator: "<",
  } as const;
  const prompter = { prompt: () => [{ special: "<|user|>" }, { special: "<|assistant|>" }], format };
  const model = writing(FAMILIES.json, "<book>[city]Oslo;[nights]2;</book><ping></ping>");
  const { calls } = await new Generator(FUNCTIONS, model, { prompter }).respond("Go");
  expect(calls.map(({ argumentsJson }) => argumentsJson)).toEqual(['{"city": "Oslo", "nights": 2}', "{}"]);
});

describe("a model with channels", () => {
  const family = {
    ...FAMILIES.channels,
    source: FAMILIES.channels.source.replace(
      "{% if m.tool_calls %}",
      "{% if m.tool_calls %}{% if m.content %}<|channel|>analysis<|message|>{{ m.content }}<|end|><|assistant|>{% endif %}",
    ),
  };

  test("announces a call, and then makes it with the channel first", async () => {
    const script =
      "<|channel|>commentary<|message|>Let me see.<|end|><|assistant|>" +
      "<|channel|>commentary to=functions.ping <|constrain|>json<|message|>{}";
    const reply = await new Generator(FUNCTIONS, writing(family, script)).respond("Go", { maxTokens: 200 });
    expect(reply).toMatchObject({ message: { content: "Let me see." }, calls: [{ name: "ping" }] });
  });

  test("reasons unasked before a structured answer", async () => {
    const model = writing(family, family.think.join("Hm.") + family.answer("[1]"));
    const reply = await new Generator(FUNCTIONS, model).respond("Go", {
      output: { type: "array" },
      maxTokens: 200,
    });
    expect(reply).toMatchObject({ message: { reasoning_content: "Hm." }, output: [1], calls: [] });
  });
});
