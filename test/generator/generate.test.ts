import { describe, expect, test } from "vitest";
import { z } from "zod";
import { type FunctionDefinition, Generator, type TextPrompter, type TracedToken } from "../../src/index.ts";
import { randomModel, scriptedModel, textOfTokens } from "../support/fake-models.ts";
import { CUES, FUNCTIONS, hermesCall, NOTE, PING, WEATHER } from "./fixtures.ts";

const qwen = (script: Parameters<typeof scriptedModel>[2]) => scriptedModel("qwen3", CUES.qwen3, script);
const named = (name: string, message: string | RegExp = "") =>
  expect.objectContaining({ name, message: expect.stringMatching(message) });

describe("generate", () => {
  test("returns the call that the model wants, having shown it only natural tokens", async () => {
    const model = qwen(hermesCall("get_weather", '{"city": "Oslo", "unit": "celsius"}'));
    const trace: TracedToken[] = [];
    const call = await new Generator(FUNCTIONS, model).generate("Oslo?", {
      onToken: (token) => trace.push(token),
    });

    expect(call).toMatchObject({
      name: "get_weather",
      arguments: { city: "Oslo", unit: "celsius" },
      finishReason: "stop",
    });
    // Inside the last value the model has its own way with tokens.
    const lastPass = model.passes.findLast((pass) => textOfTokens("qwen3", pass).endsWith('"unit": "')) ?? [];
    const sinceMarker = lastPass.slice(
      lastPass.lastIndexOf(model.controlTokens?.get("<tool_call>") ?? -1) + 1,
    );
    expect(textOfTokens("qwen3", sinceMarker)).toContain('"arguments": {"city": "Oslo", "unit":');
    expect(sinceMarker).toEqual(model.tokenize(textOfTokens("qwen3", sinceMarker)));
    expect(model.passes.length).toBeLessThan(trace.length - 3);
    expect(trace.filter(({ origin }) => origin === "forced").length).toBeGreaterThan(3);
  });

  test("a call that is forced throughout needs no model pass", async () => {
    const model = qwen("");
    const call = await new Generator([PING], model).generate("Hi");
    expect(call).toMatchObject({ name: "ping", argumentsJson: "{}", confidence: { name: 1, arguments: {} } });
    expect(call.usage.forcedTokens).toBe(call.usage.completionTokens);
    expect(model.passes).toEqual([]);
  });

  test.each(["get", "get_all", "get all", "getter"])("%s is reachable among its prefixes", async (name) => {
    const functions = ["getter", "get", "get_all", "get all"].map((each) => ({ name: each }));
    const generator = new Generator(functions, qwen(hermesCall(name, "{}")));
    expect(await generator.chooseFunction("Go")).toBe(name);
    expect((await generator.respond("Go")).calls).toMatchObject([{ name }]);
  });

  test("the trace names what was overruled", async () => {
    const trace: TracedToken[] = [];
    const generator = new Generator(FUNCTIONS, qwen(hermesCall("delete", "{}")));
    await generator.chooseFunction("Go", { onToken: (token) => trace.push(token) });
    expect(trace[0]).toMatchObject({ stage: "name", origin: "overruled", wanted: { text: "delete" } });
  });

  test("argumentsJson keeps every digit", async () => {
    const functions = [
      { name: "get", parameters: { properties: { id: { type: "integer" } }, required: ["id"] } },
    ];
    const json = '{"id": 9223372036854775807}';
    expect((await new Generator(functions, qwen(hermesCall("get", json))).generate("Go")).argumentsJson).toBe(
      json,
    );
  });

  test("keyOrder decides whether the model's order stands", async () => {
    const model = qwen(hermesCall("get_weather", '{"unit": "celsius", "city": "Oslo"}'));
    const firstKey = async (keyOrder: "any" | "schema") =>
      Object.keys(
        await new Generator([WEATHER], model, { keyOrder }).generateArguments("Go", "get_weather"),
      )[0];
    expect([await firstKey("any"), await firstKey("schema")]).toEqual(["unit", "city"]);
  });

  test("a user's prompter may have unrelated prompts, and gets the input as it was given", async () => {
    const prompter: TextPrompter = {
      prompt: (input, _functions, name) => (name ? `${input} ARGS of ${name} => ` : `${input} NAME => `),
    };
    const model = scriptedModel("llama2", "=>", (prompt) =>
      prompt.includes("Hi ARGS of note") ? ' {"text": "hello"})' : " note\n",
    );
    const call = await new Generator([...FUNCTIONS, { name: "notes" }], model, { prompter }).generate("Hi");
    expect(call).toMatchObject({ name: "note", argumentsJson: '{"text": "hello"}' });
    for (const pass of model.passes) expect(textOfTokens("llama2", pass)).toMatch(/^<s> Hi /);
  });

  test("confidence is the model's probability among what is allowed", async () => {
    const model = qwen({
      [hermesCall("get_weather", '{"city": "Oslo"}')]: 0.15,
      [hermesCall("get_weather", '{"city": "Oslo", "unit": "celsius"}')]: 0.12,
      [hermesCall("get_weather", '{"city": "Rome"}')]: 0.03,
      [hermesCall("ping", "{}")]: 0.1,
      [hermesCall("unknown", "{}")]: 0.6,
    });
    const { confidence } = await new Generator(FUNCTIONS, model).generate("Go");
    expect(confidence).toEqual({ name: expect.closeTo(0.75), arguments: { city: expect.closeTo(0.9) } });
  });
});

describe("the budget", () => {
  const wordy = () => qwen(hermesCall("note", '{"text": "one two three four five six"}'));

  test("a call that just fits is not marked, and one token less closes it", async () => {
    const generator = new Generator(FUNCTIONS, wordy());
    const whole = await generator.generate("Go");
    const maxTokens = whole.usage.completionTokens;
    const { argumentsJson } = whole;
    expect(await generator.generate("Go", { maxTokens })).toMatchObject({
      argumentsJson,
      finishReason: "stop",
    });
    expect(await generator.generate("Go", { maxTokens: maxTokens - 1 })).toMatchObject({
      arguments: { text: "one two three four five" },
      finishReason: "length",
    });
  });

  test("a name whose call cannot fit gives way to one that can", async () => {
    const call = await new Generator(FUNCTIONS, wordy()).generate("Go", { maxLength: 5 });
    expect(call).toMatchObject({ name: "ping", finishReason: "length" });
  });

  test("a function whose shortest call is vast is passed over", async () => {
    const text = { type: "string", minLength: 50_000 };
    const budget = { maxTokens: 1024 };
    const vast = { name: "note", parameters: { properties: { text }, required: ["text"] } };
    expect(await new Generator([vast, PING], wordy()).generate("Go", budget)).toMatchObject({
      name: "ping",
      finishReason: "length",
    });
    await expect(
      new Generator([vast], wordy()).respond("Go", { ...budget, toolChoice: "required" }),
    ).rejects.toEqual(named("BudgetTooSmallError", "maxTokens leaves 1024"));
    await expect(new Generator([vast], wordy()).generate("Go", { maxTokens: 9 })).rejects.toEqual(
      named("BudgetTooSmallError", "over 9 tokens"),
    );
  });

  test("the limit at fault is named before any decoding", async () => {
    const model = wordy();
    const generator = new Generator([NOTE], model);
    await expect(generator.generate("Go", { maxTokens: 2 })).rejects.toEqual(
      named("BudgetTooSmallError", /maxTokens/),
    );
    await expect(generator.generate("Go", { maxLength: 2 })).rejects.toEqual(
      named("BudgetTooSmallError", "12 characters, but maxLength is 2"),
    );
    for (const limit of ["maxTokens", "maxLength"]) {
      await expect(generator.generate("Go", { [limit]: 2 })).rejects.toMatchObject({ limit });
    }
    await expect(generator.generate("word ".repeat(9000))).rejects.toEqual(
      named("ContextOverflowError", "8192"),
    );
    expect(model.passes).toEqual([]);
  });
});

describe("sampling", () => {
  // The smallest vocabulary, since a fake model goes through all of it for each draw.
  const model = scriptedModel(
    "llama2",
    CUES.qwen3,
    Object.fromEntries(
      Object.entries({ x: 0.5, a: 0.3, b: 0.15, c: 0.05 }).map(([n, p]) => [hermesCall(n, "{}"), p]),
    ),
  );
  const prompter: TextPrompter = { prompt: () => `${CUES.qwen3}<tool_call>\n{"name": "` };
  const generator = new Generator([{ name: "a" }, { name: "b" }, { name: "c" }], model, { prompter });

  test.each([
    [{ temperature: 1 }, [0.6, 0.3, 0.1]],
    [{ temperature: 0.5 }, [36 / 46, 9 / 46, 1 / 46]],
    [{ temperature: 1, topK: 2 }, [2 / 3, 1 / 3, 0]],
    [{ temperature: 1, topP: 0.8 }, [2 / 3, 1 / 3, 0]],
    [{ temperature: 1, topP: 0 }, [1, 0, 0]],
  ])("%o draws in the right shares among the allowed tokens", async (options, shares) => {
    const counts = { a: 0, b: 0, c: 0 };
    for (let seed = 0; seed < 500; seed++)
      counts[await generator.chooseFunction("Go", { ...options, seed })]++;
    expect(Object.values(counts).map((count) => count / 500)).toEqual(
      shares.map((share) => expect.closeTo(share, share % 1 ? 1 : 9)),
    );
  });

  test("a seed repeats a call, and another seed does not", async () => {
    const random = new Generator([NOTE], randomModel("qwen3", 3));
    const sample = async (seed: number) =>
      (await random.generate("Go", { temperature: 9, seed, maxTokens: 30 })).argumentsJson;
    expect(await sample(1)).toBe(await sample(1));
    expect(await sample(2 ** 32 + 1)).not.toBe(await sample(1));
  });
});

describe("checks that no mask can make", () => {
  const parameters = z.object({
    n: z.int().refine((n) => n % 2 === 0, "must be even"),
    by: z.int().default(2),
  });
  const functions = [{ name: "halve", parameters }] as const;
  const learner = () =>
    qwen((prompt) => hermesCall("halve", prompt.includes("must be even") ? '{"n": 4}' : '{"n": 3}'));

  test("the error is fed back, and the arguments are the schema's output", async () => {
    const call = await new Generator(functions, learner()).generate("Go");
    expect(call).toMatchObject({ arguments: { n: 4, by: 2 }, argumentsJson: '{"n": 4}' });
  });

  test("retries are bounded by their number and by the budget", async () => {
    const stubborn = new Generator(functions, qwen(hermesCall("halve", '{"n": 3}')));
    await expect(stubborn.generate("Go")).rejects.toEqual(
      named("ValidationError", "3 attempts.*must be even"),
    );
    const generator = new Generator(functions, learner());
    await expect(generator.generate("Go", { retries: 0 })).rejects.toEqual(
      named("ValidationError", "1 attempt:"),
    );
    await expect(generator.generate("Go", { maxTokens: 9 })).rejects.toEqual(named("ValidationError"));
  });

  test("a keyword beyond the mask is listed, and checked afterwards", async () => {
    const twice = { properties: { word: { type: "string", pattern: "^(.+)\\1$" } }, required: ["word"] };
    const model = qwen((prompt) =>
      hermesCall("say", prompt.includes("rejected") ? '{"word": "papa"}' : '{"word": "dad"}'),
    );
    const generator = new Generator([{ name: "say", parameters: twice }], model);
    expect(generator.unenforced).toMatchObject([{ functionName: "say", keyword: "pattern" }]);
    expect(await generator.generateArguments([{ role: "user", content: "Go" }], "say")).toEqual({
      word: "papa",
    });
  });
});

describe("bad input", () => {
  const model = qwen("");

  test.each([
    [[NOTE, PING, { type: "function", function: NOTE }], "DuplicateFunctionError", '"note", "ping"'],
    [
      [{ name: "f", parameters: { properties: { a: { type: "text" } } } }],
      "InvalidSchemaError",
      '"f".*/properties/a',
    ],
    [[{ name: 'say "hi"' }], "InvalidArgumentError", "index 0"],
    [[PING, null], "InvalidArgumentError", "index 1"],
    [[{ name: "f", input_schema: {} }], "InvalidArgumentError", "input_schema"],
    [PING, "InvalidArgumentError", "array"],
  ])("the functions %j", (functions, name, message) => {
    expect(() => new Generator(functions as FunctionDefinition[], model)).toThrow(named(name, message));
  });

  test.each([
    [{ functionCall: "nope" }, "UnknownFunctionError", '"get_weather", "note", "ping"'],
    [{ maxTokens: 1.5 }, "InvalidArgumentError", "maxTokens"],
    [{ maxTokens: Number.POSITIVE_INFINITY }, "InvalidArgumentError", "maxTokens"],
    [{ temperature: Number.NaN }, "InvalidArgumentError", "temperature"],
    [{ signal: { aborted: false } }, "InvalidArgumentError", "AbortSignal"],
    [{ topP: 2 }, "InvalidArgumentError", "topP"],
    [{ max_tokens: 5 }, "InvalidArgumentError", "Unknown option.*maxTokens"],
  ])("the options %o", async (options, name, message) => {
    await expect(new Generator(FUNCTIONS, model).generate("Go", options as object)).rejects.toEqual(
      named(name, message),
    );
  });

  test.each([
    [undefined, "string or an array"],
    [{ role: "user", content: "Go" }, "string or an array"],
    [[null], "Message 0 must be an object"],
    [
      [
        { role: "user", content: "Go" },
        { role: "tool", content: { degrees: 9 } },
      ],
      "Message 1 .* content",
    ],
    [[{ role: "user", content: [null] }], "Message 0 .* content"],
    [[{ role: "user", text: "Hi" }], "Message 0 .* content"],
    [[{ role: "system", content: null }], "Message 0 .* content"],
    [[{ role: "assistant", tool_calls: [{}] }], "tool_calls"],
    [[{ role: "assistant", tool_calls: [{ function: { name: "ping", arguments: {} } }] }], "JSON text"],
  ])("the input %j", async (input, message) => {
    await expect(new Generator(FUNCTIONS, model).respond(input as never)).rejects.toEqual(
      named("InvalidArgumentError", message),
    );
  });

  test.each(["predict", "tokenize", "vocabulary", "contextSize"])("a model with no %s", (member) => {
    expect(() => new Generator(FUNCTIONS, { ...model, [member]: undefined })).toThrow(
      named("InvalidArgumentError", member),
    );
  });

  test.each([
    [{ temperature: 1 }, "Unknown option.*contextSize"],
    [{ gpu: true }, '"cuda"'],
    [{ gpuLayers: -1 }, "gpuLayers"],
    [{ prompter: { prompt: "Go" } }, "prompter must be"],
    [{ tokenizer: {} }, "tokenizer"],
    [null, "must be an object"],
  ])("the loading options %j", async (options, message) => {
    const error = named("InvalidArgumentError", message);
    await expect(Generator.llama(FUNCTIONS, "missing.gguf", options as never)).rejects.toEqual(error);
    await expect(Generator.hf(FUNCTIONS, "./missing", options as never)).rejects.toEqual(error);
  });

  test("a prompt far beyond the context is refused after tokenizing only samples", async () => {
    let tokenized = 0;
    const tokenize = (text) => {
      tokenized += text.length;
      return model.tokenize(text);
    };
    await expect(new Generator([], { ...model, tokenize }).respond("word ".repeat(1e6))).rejects.toEqual(
      named("ContextOverflowError"),
    );
    expect(tokenized).toBeLessThan(50_000);
  });

  test("a call is required of no functions", async () => {
    const generator = new Generator([], model);
    await expect(generator.generate("Go")).rejects.toEqual(named("NoFunctionsError"));
    await expect(generator.respond("Go", { toolChoice: "required" })).rejects.toEqual(
      named("NoFunctionsError"),
    );
  });

  test("functions are checked before a model is loaded", async () => {
    await expect(Generator.llama([PING, PING], "missing.gguf")).rejects.toEqual(
      named("DuplicateFunctionError"),
    );
  });
});
