import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { describe, expect, it, vi } from "vitest";
import { createFetch } from "../../../src/server/openai/index.ts";
import { scriptedModel } from "../../../src/testing/index.ts";
import { scripted, WEATHER, weatherIn } from "../openai/fixtures.ts";

const ASK = { model: "any", max_tokens: 1000, messages: [{ role: "user", content: "Hello" }] };
const tools = [
  { name: WEATHER.name, input_schema: WEATHER.parameters },
  { type: "custom", name: "get_time", input_schema: { type: "object", properties: {} } },
];
const clientOf = (fetch) => new Anthropic({ apiKey: "key", baseURL: "http://local", maxRetries: 0, fetch });

function start(script, options?) {
  const { fetch, model, warnings } = scripted(script, options);
  return { client: clientOf(fetch), model, warnings };
}

describe.each([false, true])("with stream: %s", (stream) => {
  const send = ({ messages }, params) =>
    stream ? messages.stream({ ...ASK, ...params }).finalMessage() : messages.create({ ...ASK, ...params });

  it("runs a tool loop in the SDK's runner", async () => {
    const { client, model } = start([{ calls: [weatherIn("Oslo"), weatherIn("Mu")] }, "Take a coat"], {
      streamCalls: true,
    });
    const run = vi.fn(({ city }) => (city === "Oslo" ? "Rain" : Promise.reject(new Error("Sunk"))));
    const weather = betaTool({
      name: WEATHER.name,
      description: "Sky",
      inputSchema: WEATHER.parameters,
      run,
    });
    const last = await client.beta.messages.toolRunner({
      ...ASK,
      system: "Be brief",
      tools: [weather],
      stream,
    });
    expect(last).toMatchObject({ stop_reason: "end_turn", content: [{ type: "text", text: "Take a coat" }] });
    expect(model.prompts[1]).toMatch(/system: Be brief.*Oslo.*Mu.*\ntool: Rain\ntool: Error: Sunk\n$/s);
  });

  it("thinks, speaks and calls, and counts the prompt as count_tokens does", async () => {
    const { client } = start([{ reasoning: "Hm.", text: "Looking.", calls: [weatherIn("Oslo")] }]);
    const params = { tools, thinking: { type: "enabled", budget_tokens: 100 } };
    const { input_tokens } = await client.messages.countTokens({ ...ASK, ...params, max_tokens: undefined });
    expect(await send(client, params)).toMatchObject({
      stop_reason: "tool_use",
      stop_details: null,
      usage: { input_tokens, server_tool_use: null },
      content: [
        { type: "thinking", thinking: "Hm.", signature: expect.stringMatching(/./) },
        { type: "text", text: "Looking." },
        { type: "tool_use", name: "get_weather", input: { city: "Oslo" } },
      ],
    });
  });

  it("follows tool_choice, and leaves out hosted tools", async () => {
    const { client, warnings } = start(() => ({ calls: [weatherIn("Oslo"), { name: "get_time" }] }));
    const offered = [...tools, { type: "web_search_20250305", name: "web_search" }];
    const names = async (tool_choice) =>
      (await send(client, { tools: offered, tool_choice })).content.map(({ name }) => name);
    expect(await names({ type: "any" })).toEqual(["get_weather", "get_time"]);
    expect(await names({ type: "auto", disable_parallel_tool_use: true })).toEqual(["get_weather"]);
    expect(await names({ type: "tool", name: "get_time" })).toEqual(["get_time"]);
    expect(await names({ type: "none" })).toEqual([]);
    expect(warnings).toEqual([expect.stringContaining('"web_search" is not offered')]);
  });

  it.each([
    [{ max_tokens: 3 }, "One", "max_tokens", null],
    [{ stop_sequences: ["x", " t"] }, "One", "stop_sequence", " t"],
    [{ messages: [...ASK.messages, { role: "assistant", content: "One" }] }, " two", "end_turn", null],
    [{ output_config: { format: { type: "json_schema", schema: { const: 7 } } } }, "7", "end_turn", null],
  ])("follows %j", async (params, text, stop_reason, stop_sequence) => {
    expect(await send(start(["One two"]).client, params)).toMatchObject({
      content: [{ text }],
      stop_reason,
      stop_sequence,
    });
  });

  it("has Anthropic's errors", async () => {
    const refusal = (client, params) =>
      send(client, params).catch(
        ({ status, error }) => `${status} ${error.type} ${error.error.type} ${error.error.message}`,
      );
    const saying = (content) => ({ messages: [{ role: "user", content }] });
    const { client } = start([], { apiKey: "key" });
    expect(await refusal(start([], { apiKey: "other" }).client, {})).toMatch(
      /^401 error authentication_error/,
    );
    expect(await refusal(client, saying("x".repeat(5000)))).toMatch(
      /^400 error invalid_request_error prompt is too long: \d+ tokens > 4000 maximum/,
    );
    expect(await refusal(client, saying([{ type: "image", source: {} }]))).toMatch(/^400 .*only text/);

    const inner = scriptedModel(["One two"]);
    let passes = 0;
    const predict = (tokens, options) =>
      ++passes > 3 ? Promise.reject(new Error("Lost")) : inner.predict(tokens, options);
    const failing = clientOf(createFetch({ ...inner, predict }, { onError() {} }));
    expect(await refusal(failing, {})).toMatch(/ error api_error The server failed/);
  });
});

it("counts a prompt that is past the context, and lists its model", async () => {
  const { client } = start([]);
  const messages = [{ role: "user", content: "x".repeat(5000) }];
  expect((await client.messages.countTokens({ model: "any", messages })).input_tokens).toBeGreaterThan(5000);
  expect((await client.models.list()).data).toMatchObject([{ type: "model", id: "scripted" }]);
});

describe.each([false, true])("for an agent, with stream: %s", (stream) => {
  const send = ({ messages }, params) =>
    stream ? messages.stream({ ...ASK, ...params }).finalMessage() : messages.create({ ...ASK, ...params });

  it("leaves Claude Code's billing line out of the prompt", async () => {
    const { client, model } = start(() => "Hi");
    const line = "x-anthropic-billing-header: cc_version=9.1.0; cch=0a1b2;";
    const blocks = [line, "Be brief."].map((text) => ({ type: "text", text }));
    for (const system of ["Be brief.", blocks, `${line}\n\nBe brief.`, undefined, line])
      await send(client, { system });
    await send(client, { messages: [{ role: "user", content: line }] });
    const [plain, , , bare] = model.prompts;
    expect(model.prompts).toEqual([plain, plain, plain, bare, bare, expect.stringContaining(line)]);
  });

  it.each([
    ["Hi", {}],
    ["", {}],
    ["Hi", { tools, tool_choice: { type: "any" } }],
    ["Hi", { thinking: { type: "adaptive" } }],
    ["Hi", { output_config: { format: { type: "json_schema", schema: WEATHER.parameters } } }],
    ["Hi there", { messages: [...ASK.messages, { role: "assistant", content: "Hi" }] }],
  ])("reads the prompt and writes nothing under max_tokens: 0: %j, %j", async (text, params) => {
    const { client, model } = start(() => text);
    expect(await send(client, { ...params, max_tokens: 0 })).toMatchObject({
      content: [],
      stop_reason: "max_tokens",
      usage: { output_tokens: 0 },
    });
    expect(model.prompts).toEqual([expect.stringContaining("Hello")]);
  });

  it("returns omitted thinking as a block that brings the reasoning back", async () => {
    const { client } = start([{ reasoning: "Hm, Tromsø 🦜.", calls: [weatherIn("Oslo")] }]);
    const thinking = { type: "enabled", budget_tokens: 100, display: "omitted" };
    const { content } = await send(client, { tools, thinking });
    expect(content).toMatchObject([{ type: "thinking", thinking: "" }, { type: "tool_use" }]);

    const seen: unknown[] = [];
    const prompter = {
      prompt(messages) {
        seen.push(messages[1].reasoning_content);
        return "Go: ";
      },
    };
    const next = clientOf(
      createFetch(
        scriptedModel(() => "Rain"),
        { prompter },
      ),
    );
    const [block, call] = content;
    const result = {
      role: "user",
      content: [{ type: "tool_result", tool_use_id: call.id, content: "Rain" }],
    };
    for (const signature of [block.signature, "surecall:%", "another"]) {
      const past = { role: "assistant", content: [{ ...block, signature }, call] };
      await send(next, { messages: [...ASK.messages, past, result] });
      expect(seen.at(-1)).toBe(signature === block.signature ? "Hm, Tromsø 🦜." : undefined);
    }
  });
});
