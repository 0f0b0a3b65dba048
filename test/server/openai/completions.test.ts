import { LengthFinishReasonError } from "openai/error";
import { zodFunction, zodResponseFormat } from "openai/helpers/zod";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { createFetch } from "../../../src/server/openai/index.ts";
import { scriptedModel } from "../../../src/testing/index.ts";
import { randomModel } from "../../support/fake-models.ts";
import { heldModel } from "../../support/paced-models.ts";
import { until } from "../../support/until.ts";
import { ASK, clientOf, collect, posting, scripted, TOOLS, WEATHER, weatherIn } from "./fixtures.ts";

const TWO_CALLS = { calls: [weatherIn("Oslo"), { name: "get_time" }] };

describe.each([false, true])("with stream: %s", (stream) => {
  async function complete(script, params) {
    const { chat, model } = scripted([script]);
    const body = { ...ASK, ...params };
    const completion = await (stream
      ? chat.stream({ ...body, stream_options: { include_usage: true } }).finalChatCompletion()
      : chat.create(body));
    const [{ message, finish_reason: reason }] = completion.choices;
    const calls = message.tool_calls?.map(({ function: { name, arguments: json } }) => `${name} ${json}`);
    return { completion, message, reason, calls, prompt: model.prompts[0] };
  }

  it("answers in text, with usage", async () => {
    const { completion, message, reason } = await complete("Grüße 🦜", {});
    expect(completion).toMatchObject({ object: "chat.completion", model: "scripted" });
    expect([message.content, message.refusal, reason]).toEqual(["Grüße 🦜", null, "stop"]);
    const { prompt_tokens, completion_tokens, total_tokens } = completion.usage;
    expect(completion_tokens).toBe(Buffer.byteLength("Grüße 🦜"));
    expect(prompt_tokens).toBeGreaterThan("Hello".length);
    expect(total_tokens).toBe(prompt_tokens + completion_tokens);
  });

  it("makes several calls, with {} for no arguments", async () => {
    const { message, reason, calls } = await complete(TWO_CALLS, { tools: TOOLS });
    expect(calls).toEqual(['get_weather {"city": "Oslo"}', "get_time {}"]);
    expect([message.content, reason]).toEqual([null, "tool_calls"]);
  });

  it("follows parallel_tool_calls and tool_choice", async () => {
    const callsWith = async (script, params) => (await complete(script, { tools: TOOLS, ...params })).calls;
    const allowed_tools = { mode: "required", tools: [TOOLS[1]] };
    expect(await callsWith(TWO_CALLS, { parallel_tool_calls: false })).toHaveLength(1);
    expect(
      await callsWith({ text: "Hi", ...TWO_CALLS }, { tool_choice: "none", max_tokens: 9 }),
    ).toBeUndefined();
    expect(await callsWith("Hi", { tool_choice: "required" })).toHaveLength(1);
    expect(await callsWith(TWO_CALLS, { tool_choice: TOOLS[1] })).toEqual(["get_time {}"]);
    expect(await callsWith("Hi", { tool_choice: { type: "allowed_tools", allowed_tools } })).toEqual([
      "get_time {}",
    ]);
  });

  it("speaks the older functions and function_call", async () => {
    const messages = [
      ...ASK.messages,
      {
        role: "assistant",
        content: null,
        function_call: { name: "get_weather", arguments: '{"city": "Rome"}' },
      },
      { role: "function", name: "get_weather", content: "Sunny" },
    ];
    const functions = [WEATHER, { name: "get_time" }];
    const { message, reason, prompt } = await complete(TWO_CALLS, { messages, functions });
    expect(message.function_call).toEqual({ name: "get_weather", arguments: '{"city": "Oslo"}' });
    expect([message.tool_calls, reason]).toEqual([undefined, "function_call"]);
    expect(prompt).toMatch(/"Rome".*tool: Sunny/s);
    const named = await complete("Hi", { functions, function_call: { name: "get_time" } });
    expect(named.message.function_call).toEqual({ name: "get_time", arguments: "{}" });
  });

  it("follows response_format", async () => {
    const object = await complete({ output: { any: [1] } }, { response_format: { type: "json_object" } });
    expect(object.message.content).toBe('{"any": [1]}');
    const schema = { type: "object", properties: { n: { enum: [7, 9] } }, required: ["n"] };
    const json_schema = { name: "count", description: "How many sheep", schema };
    const exact = await complete("No idea", { response_format: { type: "json_schema", json_schema } });
    expect(exact.message.content).toBe('{"n": 7}');
    expect(exact.prompt).toContain("How many sheep");
  });

  it("reads content parts, the developer role and speakers' names", async () => {
    const parts = ["One", "Two"].map((text) => ({ type: "text", text }));
    const messages = [
      { role: "developer", content: "Be brief" },
      { role: "user", name: "Ana", content: parts },
      { role: "assistant", content: [{ type: "refusal", refusal: "No" }], tool_calls: null, parsed: null },
      { role: "user", content: "Please" },
    ];
    const { prompt } = await complete("Hi", { messages });
    expect(prompt).toMatch(/system: Be brief.*user: Ana: One\nTwo.*assistant: No.*user: Please/s);
  });

  it.each([
    [{ max_tokens: 3 }, "One", "length"],
    [{ max_completion_tokens: 3 }, "One", "length"],
    [{ stop: " two" }, "One", "stop"],
    [{ stop: ["?", "three"] }, "One two ", "stop"],
    [
      { n: 1, presence_penalty: 0, logit_bias: {}, stop: null, tools: [], user: "ana" },
      "One two three",
      "stop",
    ],
  ])("follows %j", async (params, content, expected) => {
    const { message, reason } = await complete("One two three", params);
    expect([message.content, reason]).toEqual([content, expected]);
  });

  it("takes an empty list of the other style as absent", async () => {
    const newer = await complete(weatherIn("Oslo"), { tools: TOOLS, functions: [] });
    const older = await complete(weatherIn("Oslo"), { tools: [], functions: [WEATHER] });
    expect([newer.reason, older.reason]).toEqual(["tool_calls", "function_call"]);
  });

  it("reasons first at a reasoning_effort", async () => {
    const { chat } = scripted([{ reasoning: "Hm.", text: "Yes" }]);
    const reply = await chat.create({ ...ASK, stream, reasoning_effort: "low" });
    const parts = stream ? (await collect(reply)).map((c) => c.choices[0].delta) : [reply.choices[0].message];
    const joined = (key) => parts.map((part) => part[key] ?? "").join("");
    expect([joined("reasoning_content"), joined("content")]).toEqual(["Hm.", "Yes"]);
  });

  it("sends only calls that the model finished, at every budget", async () => {
    const script = { calls: [weatherIn("Oslo"), weatherIn("Rome")] };
    const whole = await complete(script, { tools: TOOLS });
    const counts = new Set();
    for (let max_tokens = 1; max_tokens < whole.completion.usage.completion_tokens; max_tokens++) {
      const { calls = [], reason } = await complete(script, { tools: TOOLS, max_tokens });
      expect(calls).toEqual(whole.calls.slice(0, calls.length));
      expect(reason).toBe("length");
      counts.add(calls.length);
    }
    expect([...counts]).toEqual([0, 1]);
  });

  it("keeps the digits of 64-bit integers in schemas, history and arguments", async () => {
    const model = scriptedModel([{ name: "get", arguments: { id: 9007199254740993n, max: 2n ** 63n - 1n } }]);
    const parameters = {
      properties: { id: { type: "integer" }, max: { const: "MAX" } },
      required: ["id", "max"],
    };
    const past = { id: "a", function: { name: "get", arguments: '{"id": 9007199254740995}' } };
    const messages = [...ASK.messages, { role: "assistant", tool_calls: [past] }, ...ASK.messages];
    const tools = [{ type: "function", function: { name: "get", parameters } }];
    const body = JSON.stringify({ messages, tools, stream, seed: "MAX" }).replaceAll(
      '"MAX"',
      "9223372036854775807",
    );
    const response = await createFetch(model)("http://local/v1/chat/completions", posting(body));
    expect(await response.text()).toContain('{\\"id\\": 9007199254740993, \\"max\\": 9223372036854775807}');
    expect(model.prompts[0]).toContain("9007199254740995");
  });

  it("runs tools through runTools, but never one that the budget closed", async () => {
    const run = vi.fn(({ city }) => `Rain in ${city}`);
    const tools = [{ type: "function", function: { ...WEATHER, parse: JSON.parse, function: run } }];
    const { chat, model } = scripted([weatherIn("Oslo"), "Take a coat", weatherIn("Oslo".repeat(50))]);
    expect(await chat.runTools({ ...ASK, tools, stream }).finalContent()).toBe("Take a coat");
    expect(model.prompts[1]).toContain("tool: Rain in Oslo");
    const cut = chat.runTools({ ...ASK, tools, stream, max_tokens: 80 });
    // With no strict tool, the client's streaming runner would go on to run whatever it was sent.
    if (stream) expect((await cut.finalChatCompletion()).choices[0].finish_reason).toBe("length");
    else await expect(cut.done()).rejects.toThrow(LengthFinishReasonError);
    expect(run).toHaveBeenCalledOnce();
  });
});

it("streams rising indices, one id for each call, and usage last", async () => {
  const { chat } = scripted(() => TWO_CALLS);
  const params = { ...ASK, tools: TOOLS, stream: true as const };
  const chunks = await collect(await chat.create({ ...params, stream_options: { include_usage: true } }));
  const deltas = chunks.flatMap(({ choices }) => choices[0]?.delta.tool_calls ?? []);
  expect(deltas.map(({ index }) => index)).toEqual([0, 0, 1, 1]);
  expect(new Set(deltas.flatMap(({ id }) => id ?? [])).size).toBe(2);
  expect(new Set(chunks.map(({ id, object, created }) => `${id} ${object} ${created}`)).size).toBe(1);
  expect(chunks[0].choices[0].delta.role).toBe("assistant");
  expect(chunks.pop()).toMatchObject({ choices: [], usage: { total_tokens: expect.any(Number) } });
  expect(chunks.every(({ usage }) => usage === null)).toBe(true);

  const raw = await (await chat.create(params).asResponse()).text();
  expect(raw).toMatch(/"finish_reason":"tool_calls"}],"surecall":{.*}}\n\ndata: \[DONE]\n\n$/);
  expect(raw).not.toContain("usage");
});

it("parses zod formats and functions with the parse helper", async () => {
  const place = z.object({ city: z.string(), rank: z.number().int().nullable() });
  const value = { city: "Oslo", rank: null };
  const { chat } = scripted([
    { output: value },
    { name: "visit", arguments: value },
    { output: { city: "x".repeat(99) } },
  ]);
  const response_format = zodResponseFormat(place, "place");
  expect((await chat.parse({ ...ASK, response_format })).choices[0].message.parsed).toEqual(value);
  const called = await chat.parse({ ...ASK, tools: [zodFunction({ name: "visit", parameters: place })] });
  expect(called.choices[0].message.tool_calls[0].function.parsed_arguments).toEqual(value);
  await expect(chat.parse({ ...ASK, response_format, max_tokens: 40 })).rejects.toThrow(
    LengthFinishReasonError,
  );
});

it("samples by temperature, top_p, top_k and seed", async () => {
  const client = clientOf(randomModel("qwen3", 1));
  const say = async (params) =>
    (await client.chat.completions.create({ ...ASK, max_tokens: 12, ...params })).choices[0].message.content;
  const [greedy, sampled] = [await say({}), await say({ temperature: 2, seed: 1 })];
  expect(await say({ temperature: 2, seed: 1 })).toBe(sampled);
  expect(new Set([greedy, sampled, await say({ temperature: 2, seed: 2 })]).size).toBe(3);
  expect(await say({ temperature: 2, seed: 1, top_p: 0 })).toBe(greedy);
  expect(await say({ temperature: 2, seed: 1, top_k: 1 })).toBe(greedy);
});

it("lists its one model", async () => {
  const { client } = scripted([]);
  const listed = { id: "scripted", object: "model", created: expect.any(Number), owned_by: "surecall" };
  expect((await client.models.list()).data).toEqual([listed]);
  expect(await client.models.retrieve("owner/name")).toEqual(listed);
});

it("fails a body that is being read at an abort, as fetch does, and stops the model", async () => {
  const { model, state } = heldModel(["One two three"], 3);
  const controller = new AbortController();
  const init = { ...posting({ ...ASK, stream: true }), signal: controller.signal };
  const response = await createFetch(model)("http://local/v1/chat/completions", init);
  await until(() => state.signal);
  controller.abort();
  await expect(response.text()).rejects.toMatchObject({ name: "AbortError" });
  expect(state.signal.aborted).toBe(true);
});

it("frees the queue's place of a stream that is cancelled or never read", async () => {
  const { model, state } = heldModel(() => "One two three", 3);
  const fetch = createFetch(model, { maxQueue: 1 });
  const send = () => fetch("http://local/v1/chat/completions", posting({ ...ASK, stream: true }));
  const first = await send();
  expect((await send()).status).toBe(429);
  await until(() => state.signal);
  await first.body.cancel();
  await until(() => state.signal.aborted);
  state.open();
  for (const _ of [1, 2]) await until(async () => (await send()).ok);
});
