import {
  generateObject,
  generateText,
  jsonSchema,
  Output,
  stepCountIs,
  streamObject,
  streamText,
  tool,
} from "ai";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { InvalidArgumentError, InvalidSchemaError, LlamaModel, ValueRejectedError } from "../../src/index.ts";
import { surecall } from "../../src/integrations/ai-sdk/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { collect, weatherIn } from "../server/openai/fixtures.ts";
import { randomModel } from "../support/fake-models.ts";
import { heldModel } from "../support/paced-models.ts";
import { until } from "../support/until.ts";

globalThis.AI_SDK_LOG_WARNINGS = false;

const prompt = "Hello";
const PAY = "Send 1200 euros to Ana, and then 30";
const PAYMENT = z.object({ to: z.string().meta({ "x-quote": true }), euros: z.int().max(500) });

function weather(run = ({ city }) => ({ city, sky: "rain" })) {
  const execute = vi.fn(run);
  const tools = {
    get_weather: tool({ inputSchema: z.object({ city: z.string() }), execute }),
    get_time: tool({ inputSchema: z.object({}), execute: () => "Noon" }),
  };
  return { execute, tools };
}

/** `streamText`, read to its end, with an error part thrown. */
async function streamed(options) {
  const result = streamText({ ...options, onError() {} });
  const failed = (await collect(result.fullStream)).find(({ type }) => type === "error");
  if (failed) throw failed.error;
  const keys = [
    "text",
    "reasoningText",
    "steps",
    "finishReason",
    "toolCalls",
    "usage",
    "warnings",
    "output",
    "providerMetadata",
  ];
  return Object.fromEntries(
    await Promise.all(keys.map(async (key) => [key, await result[key].then(null, String)])),
  );
}

describe.each([
  ["generateText", generateText],
  ["streamText", streamed],
])("%s", (_name, generate) => {
  it("holds back a call whose id the SDK would round, and says why", async () => {
    const execute = vi.fn(() => "Gone");
    const tools = {
      drop: tool({ inputSchema: jsonSchema({ properties: { id: { type: "integer" } } }), execute }),
    };
    const [long, short] = [9007199254740993n, 7].map((id) => ({ name: "drop", arguments: { id } }));
    const alone = await generate({ model: surecall(scriptedModel([long])), prompt, tools });
    expect(alone.text).toMatch(/^drop: The tool did not run.* 9007199254740993 at \/id.* as a string\.$/);
    expect([alone.finishReason, alone.toolCalls]).toEqual(["stop", []]);
    const model = surecall(scriptedModel([{ text: "On it.", calls: [long, short] }]));
    expect((await generate({ model, prompt, tools })).text).toMatch(/^On it\.\n\ndrop: /);
    expect(execute.mock.calls.map(([input]) => input)).toEqual([{ id: 7 }]);
  });

  it("runs tools over several steps", async () => {
    const model = scriptedModel([
      { text: "Looking.", calls: [weatherIn("Oslo"), { name: "get_time" }] },
      weatherIn("Rome"),
      "Rain in both",
    ]);
    const { tools } = weather();
    const result = await generate({
      model: surecall(model),
      system: "Be brief",
      prompt,
      tools,
      stopWhen: stepCountIs(5),
    });
    expect(result.text).toBe("Rain in both");
    expect(result.steps.map(({ finishReason }) => finishReason)).toEqual([
      "tool-calls",
      "tool-calls",
      "stop",
    ]);
    expect(result.steps[0].toolCalls.map(({ input }) => input)).toEqual([{ city: "Oslo" }, {}]);
    expect(result.usage.outputTokens).toBe("Rain in both".length);
    expect(model.prompts[2]).toMatch(
      /Be brief.*Hello.*Looking.*tool: {"city":"Oslo".*tool: Noon.*tool: {"city":"Rome"/s,
    );
  });

  it("shows the model a tool's error", async () => {
    const model = scriptedModel([weatherIn("Oslo"), "Sorry"]);
    const { tools } = weather(() => Promise.reject(new Error("No signal")));
    await generate({ model: surecall(model), prompt, tools, stopWhen: stepCountIs(2) });
    expect(model.prompts[1]).toContain("tool: Error: No signal");
  });

  it("follows toolChoice", async () => {
    const options = { model: surecall(scriptedModel(() => "Hi")), prompt, tools: weather().tools };
    const named = await generate({ ...options, toolChoice: { type: "tool", toolName: "get_weather" } });
    expect(named.toolCalls).toMatchObject([{ toolName: "get_weather", input: { city: expect.any(String) } }]);
    expect((await generate({ ...options, toolChoice: "required" })).toolCalls).toHaveLength(1);
  });

  it("never offers a call that the budget closed", async () => {
    const { tools, execute } = weather();
    const model = surecall(scriptedModel([weatherIn("Oslo".repeat(50))]));
    const result = await generate({ model, prompt, tools, maxOutputTokens: 80, stopWhen: stepCountIs(3) });
    expect([result.finishReason, result.toolCalls]).toEqual(["length", []]);
    expect(execute).not.toHaveBeenCalled();
  });

  it("gives structured output that validates, also after tools", async () => {
    const model = surecall(scriptedModel([weatherIn("Oslo"), { output: { sky: "rain", chance: 250 } }]), {
      coerce: true,
    });
    const output = Output.object({
      schema: z.object({ sky: z.enum(["rain", "sun"]), chance: z.int().max(100) }),
    });
    const result = await generate({
      model,
      prompt,
      output,
      tools: weather().tools,
      stopWhen: stepCountIs(2),
    });
    expect(result.output).toEqual({ sky: "rain", chance: 100 });
    expect(result.providerMetadata.surecall.answer.coerced).toEqual(["/chance"]);
  });

  it("gives no call with a forbidden value, tells why, and coerces on request", async () => {
    const execute = vi.fn(() => "Sent");
    const tools = { send: tool({ inputSchema: PAYMENT, execute }) };
    const calls = [1200, 30].map((euros) => ({ name: "send", arguments: { to: "Ana", euros } }));
    const asked = { model: surecall(scriptedModel(() => ({ calls }))), prompt: PAY, tools };
    const { text, toolCalls, providerMetadata } = await generate(asked);
    expect(text).toBe('I cannot use 1200 for "euros": it must be at most 500.');
    expect(execute.mock.calls.map(([input]) => input)).toEqual([{ to: "Ana", euros: 30 }]);
    const sure = expect.closeTo(1);
    expect(providerMetadata.surecall).toEqual({
      problems: [expect.objectContaining({ name: "send", path: "/euros", meant: 1200 })],
      calls: {
        [toolCalls[0].toolCallId]: {
          confidence: { name: sure, arguments: { to: sure, euros: sure } },
          quotes: [{ path: "/to", text: "Ana", message: 0, start: 19, end: 22 }],
          coerced: [],
        },
      },
    });
    const coerced = await generate({ ...asked, providerOptions: { surecall: { coerce: true } } });
    const marks = coerced.toolCalls.map(
      ({ toolCallId }) => coerced.providerMetadata.surecall.calls[toolCallId].coerced,
    );
    expect(marks).toEqual([["/euros"], []]);
  });

  it("throws where a structured answer is rejected", async () => {
    const model = surecall(scriptedModel([{ output: { to: "Ana", euros: 1200 } }]));
    const answer = generate({ model, prompt: PAY, output: Output.object({ schema: PAYMENT }) });
    await expect(answer).rejects.toThrow(ValueRejectedError);
  });

  it("takes stop sequences, settings and provider options", async () => {
    const model = surecall(
      scriptedModel(() => ({ reasoning: "Hm.", text: "One two" })),
      { think: 50 },
    );
    const result = await generate({ model, prompt, stopSequences: [" two"] });
    expect([result.reasoningText, result.text]).toEqual(["Hm.", "One"]);
    expect(result.warnings).toEqual([]);
    const plain = await generate({ model, prompt, providerOptions: { surecall: { think: false } } });
    expect(plain.reasoningText).toBeUndefined();
    await expect(generate({ model, prompt, providerOptions: { surecall: { thinks: 1 } } })).rejects.toThrow(
      /thinks/,
    );
  });

  it("takes a null setting as absent", async () => {
    const model = surecall(scriptedModel([{ reasoning: "Hm.", text: "Yes" }]), { think: 50 });
    const settings = {
      maxOutputTokens: null,
      temperature: null,
      topP: null,
      seed: null,
      stopSequences: null,
    };
    const result = await generate({
      model,
      prompt,
      ...settings,
      providerOptions: { surecall: { think: null } },
    });
    expect([result.reasoningText, result.text]).toEqual(["Hm.", "Yes"]);
  });

  it("mends other people's tools, and warns of each change", async () => {
    const tools = {
      paint: tool({ inputSchema: jsonSchema({ type: "OBJECT", properties: { coats: { type: "int" } } }) }),
      broken: tool({ inputSchema: jsonSchema({ type: "string" }) }),
    };
    const model = surecall(scriptedModel([{ name: "paint", arguments: { coats: 2 } }]));
    const { toolCalls, warnings } = await generate({ model, prompt, tools });
    expect(toolCalls).toMatchObject([{ toolName: "paint", input: { coats: 2 } }]);
    expect(warnings.map(({ message }) => message).join()).toMatch(/coats\/type.*"broken" is not offered/);
  });

  it("passes on the penalties", async () => {
    const options = { model: surecall(scriptedModel(() => "aa")), prompt, maxOutputTokens: 2 };
    for (const name of ["presencePenalty", "frequencyPenalty"]) {
      expect((await generate({ ...options, [name]: 5000 })).text).toBe("a");
    }
  });

  it("samples by seed", async () => {
    const options = { model: surecall(randomModel("qwen3", 1)), prompt, maxOutputTokens: 12, temperature: 2 };
    const say = async (more) => (await generate({ ...options, ...more })).text;
    expect(await say({ seed: 1 })).toBe(await say({ seed: 1 }));
    expect(await say({ seed: 1 })).not.toBe(await say({ seed: 2 }));
    expect(await say({ topK: 1 })).toBe(await say({ topP: 0 }));
  });

  it("throws typed errors for a bad schema and for a file, which it does not download", async () => {
    const model = surecall(scriptedModel([]));
    const output = Output.object({ schema: jsonSchema({ type: "thing" }) });
    await expect(generate({ model, prompt, output })).rejects.toThrow(InvalidSchemaError);
    const experimental_download = vi.fn(async (files) => files.map(() => null));
    const content = [{ type: "image", image: new URL("https://files.example/a.png") }];
    const sent = generate({ model, messages: [{ role: "user", content }], experimental_download });
    await expect(sent).rejects.toThrow(InvalidArgumentError);
    expect(experimental_download.mock.calls[0][0]).toMatchObject([{ isUrlSupportedByModel: true }]);
  });
});

it("names an image in a tool's result, and warns of it", async () => {
  const model = scriptedModel([{ name: "look" }, "Done"]);
  const value = [{ type: "image-data", data: "AAAA", mediaType: "image/png" }];
  const look = {
    inputSchema: jsonSchema({ type: "object" }),
    execute: () => "",
    toModelOutput: () => ({ type: "content", value }),
  };
  const { warnings } = await generateText({
    model: surecall(model),
    prompt,
    tools: { look },
    stopWhen: stepCountIs(2),
  });
  expect(model.prompts[1]).toContain("tool: [image-data]");
  expect(warnings).toEqual([{ type: "other", message: expect.stringContaining("only named") }]);
});

it("stops the model when generateText is aborted", async () => {
  const { model, state } = heldModel(["One two three"], 3);
  const controller = new AbortController();
  const result = generateText({ model: surecall(model), prompt, abortSignal: controller.signal });
  await until(() => state.signal);
  controller.abort();
  await expect(result).rejects.toMatchObject({ name: "AbortError" });
  expect(state.passes).toBe(4);
});

it("stops the model when streamText is aborted", async () => {
  const { model, state } = heldModel(["One two three"], 3);
  const controller = new AbortController();
  const types = [];
  for await (const { type } of streamText({ model: surecall(model), prompt, abortSignal: controller.signal })
    .fullStream) {
    types.push(type);
    if (type === "text-delta") controller.abort();
  }
  expect(types.at(-1)).toBe("abort");
  expect(types).not.toContain("error");
  expect(state.passes).toBeLessThanOrEqual(4);
});

it("opens and closes each block, and streams each call's input", async () => {
  const calls = [{ name: "get", arguments: { id: 9007199254740991 } }, { name: "get" }];
  const { stream } = await surecall(scriptedModel([{ reasoning: "Hm.", text: "So.", calls }]), {
    think: 50,
  }).doStream({
    prompt: [{ role: "user", content: [{ type: "text", text: prompt }] }],
    tools: [{ type: "function", name: "get", inputSchema: { properties: { id: { type: "integer" } } } }],
  });
  const parts = await collect(stream);
  const block = (kind) => `${kind}-start (${kind}-delta )+${kind}-end `;
  const order = `^stream-start ${block("reasoning")}${block("text")}(${block("tool-input")}){2}(tool-call ){2}finish$`;
  expect(parts.map(({ type }) => type).join(" ")).toMatch(new RegExp(order));
  const made = parts.filter(({ type }) => type === "tool-call");
  const deltasOf = (call) => parts.map(({ id, delta }) => (id === call.toolCallId ? delta : "")).join("");
  expect(made.map(({ input }) => input)).toEqual(['{"id": 9007199254740991}', "{}"]);
  expect(made.map(deltasOf)).toEqual(made.map(({ input }) => input));
});

it("streams no part of a rejected value, and settles the promises of the result", async () => {
  const model = surecall(scriptedModel(() => ({ output: { to: "Ana", euros: 1200 } })));
  const asked = { model, prompt: PAY, onError() {} };
  const object = streamObject({ ...asked, schema: PAYMENT });
  expect((await collect(object.partialObjectStream)).at(-1)).toEqual({ to: "Ana" });
  await expect(object.object).rejects.toThrow(ValueRejectedError);
  const text = streamText({ ...asked, output: Output.object({ schema: PAYMENT }) });
  expect((await collect(text.partialOutputStream)).at(-1)).toEqual({ to: "Ana" });
  await expect(text.output).rejects.toThrow(/^No (object|output) generated/);
  expect((await text.providerMetadata).surecall.problems).toMatchObject([{ meant: 1200 }]);
});

it("serves generateObject and the other kinds of output", async () => {
  const model = surecall(scriptedModel([{ output: { a: 1 } }, "Maybe", { output: { any: true } }]));
  expect((await generateObject({ model, prompt, schema: z.object({ a: z.number() }) })).object).toEqual({
    a: 1,
  });
  const chosen = await generateText({ model, prompt, output: Output.choice({ options: ["yes", "no"] }) });
  expect(["yes", "no"]).toContain(chosen.output);
  expect((await generateText({ model, prompt, output: Output.json() })).output).toEqual({ any: true });
});

it("can be aborted while its source loads, and loads it once", async () => {
  let finish: (model: unknown) => void;
  const load = vi.spyOn(LlamaModel, "load").mockReturnValue(
    new Promise((resolve) => {
      finish = resolve;
    }),
  );
  const model = surecall("slow.gguf");
  const controller = new AbortController();
  const waiting = generateText({ model, prompt, abortSignal: controller.signal });
  await until(() => load.mock.calls.length);
  controller.abort();
  await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
  finish(scriptedModel(["Hi"]));
  expect((await generateText({ model, prompt })).text).toBe("Hi");
  expect(load).toHaveBeenCalledOnce();
  load.mockRestore();
});

it.each([generateText, streamed])("runs a loop's call once, and goes on: %#", async (generate) => {
  const { execute, tools } = weather();
  const calls = Array(5).fill({ name: "get_weather", arguments: { city: "Oslo" } });
  const model = surecall(scriptedModel([{ calls }, "Rain."]));
  const { text, steps } = await generate({ model, tools, prompt: "Oslo?", stopWhen: stepCountIs(3) });
  expect([text, execute.mock.calls.length]).toEqual(["Rain.", 1]);
  expect(steps[0]).toMatchObject({
    rawFinishReason: "length",
    providerMetadata: { surecall: { cutBy: "identicalCalls" } },
  });
});
