import { zodTextFormat } from "openai/helpers/zod";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { ResponseMemory } from "../../../src/server/responses/memory.ts";
import { collect, scripted, WEATHER, weatherIn } from "../openai/fixtures.ts";

const tools = [
  { type: "function", ...WEATHER },
  { type: "function", name: "get_time", parameters: null },
];

describe.each([false, true])("with stream: %s", (stream) => {
  function start(script) {
    const { client, ...rest } = scripted(script);
    const respond = (params) => {
      const body = { model: "any", input: "Hello", ...params };
      return stream ? client.responses.stream(body).finalResponse() : client.responses.parse(body);
    };
    return { respond, ...rest };
  }

  it.each(["items", "previous_response_id", "references"])("runs a tool loop by %s", async (way) => {
    const { respond, model } = start([
      { reasoning: "Hm.", text: "Looking.", calls: [weatherIn("Oslo"), { name: "get_time" }] },
      "Rain at noon",
    ]);
    const first = await respond({ tools, instructions: "Be brief", reasoning: { effort: "low" } });
    expect(first.output).toMatchObject([
      { type: "reasoning", content: [{ text: "Hm." }] },
      { type: "message", content: [{ text: "Looking." }] },
      { type: "function_call", name: "get_weather", arguments: '{"city": "Oslo"}', status: "completed" },
      { type: "function_call", name: "get_time", arguments: "{}" },
    ]);
    expect(first.usage.input_tokens_details).toEqual({ cached_tokens: 0, cache_write_tokens: 0 });
    expect(first.usage.output_tokens_details.reasoning_tokens).toBe("Hm.</think>\n".length);

    const results = [3, 2].map((at) => ({
      type: "function_call_output",
      call_id: first.output[at].call_id,
      output: `R${at}`,
    }));
    const past =
      way === "items" ? first.output : first.output.map(({ id }) => ({ type: "item_reference", id }));
    const second = await respond(
      way === "previous_response_id"
        ? { tools, previous_response_id: first.id, input: results }
        : { tools, input: [{ role: "user", content: "Hello" }, ...past, ...results] },
    );
    expect([second.status, second.output_text]).toEqual(["completed", "Rain at noon"]);
    expect(model.prompts[0]).toContain("system: Be brief");
    expect(model.prompts[1]).toMatch(
      /\]\nuser: Hello\nassistant: Looking.<tool_call>.*Oslo.*\ntool: R2\ntool: R3\n$/s,
    );
  });

  it("follows tool_choice and parallel_tool_calls", async () => {
    const { respond } = start(() => ({ calls: [weatherIn("Oslo"), { name: "get_time" }] }));
    const names = async (params) => (await respond({ tools, ...params })).output.map(({ name }) => name);
    const time = { type: "function", name: "get_time" };
    expect(await names({ parallel_tool_calls: false })).toEqual(["get_weather"]);
    expect(await names({ tool_choice: time })).toEqual(["get_time"]);
    expect(
      await names({ tool_choice: { type: "allowed_tools", mode: "required", tools: [time] } }),
    ).not.toContain("get_weather");
    expect(await names({ tool_choice: "none" })).toEqual([undefined]);
  });

  it("gives a structured answer, a summary of its reasoning, and the reason for a cut", async () => {
    const { respond } = start([{ reasoning: "Hm.", output: { stars: 4 } }, "One two"]);
    const format = zodTextFormat(z.object({ stars: z.int().max(5) }), "rating");
    const rated = await respond({ text: { format }, reasoning: { effort: "low", summary: "auto" } });
    expect([rated.output_parsed, rated.output[0].summary]).toEqual([
      { stars: 4 },
      [{ type: "summary_text", text: "Hm." }],
    ]);
    expect(await respond({ max_output_tokens: 3 })).toMatchObject({
      status: "incomplete",
      incomplete_details: { reason: "max_output_tokens" },
      output: [{ status: "incomplete", content: [{ text: "One" }] }],
    });
  });

  it("offers custom tools and namespaces, and leaves out hosted tools", async () => {
    const { respond, warnings } = start([
      {
        calls: [
          { name: "dial", arguments: { input: "1234" } },
          { ...weatherIn("Oslo"), name: "sky__get_weather" },
        ],
      },
    ]);
    const dial = {
      type: "custom",
      name: "dial",
      format: { type: "grammar", syntax: "regex", definition: "\\d{3}" },
    };
    const { output } = await respond({
      tools: [
        { type: "web_search" },
        { type: "namespace", name: "bare" },
        dial,
        { type: "namespace", name: "sky", tools },
      ],
      surecall: { coerce: true },
    });
    expect(output).toMatchObject([
      { type: "custom_tool_call", name: "dial", input: "123" },
      { type: "function_call", namespace: "sky", name: "get_weather" },
    ]);
    expect(warnings).toEqual(
      ["web_search", "bare"].map((name) => expect.stringContaining(`"${name}" is not offered`)),
    );
  });

  it("refuses what it cannot do, and an id that it has not stored", async () => {
    const { respond } = start(["Hi"]);
    const { id } = await respond({ store: false });
    const refusals = {
      previous_response_id: id,
      background: true,
      conversation: "conv_1",
      tool_choice: { type: "web_search" },
      input: [],
    };
    for (const [param, value] of Object.entries(refusals)) {
      await expect(respond({ [param]: value })).rejects.toMatchObject({ status: 400, param });
    }
    await expect(respond({ input: "x".repeat(5000) })).rejects.toMatchObject({
      code: "context_length_exceeded",
    });
  });
});

it("numbers its events, and opens and closes each item in order", async () => {
  const { client } = scripted([{ text: "A", calls: [weatherIn("Oslo")] }]);
  const events = await collect(await client.responses.create({ input: "Hello", tools, stream: true }));
  expect(events.map(({ sequence_number }) => sequence_number)).toEqual([...events.keys()]);
  expect(events.map(({ type }) => type.replace("response.", ""))).toEqual([
    ...["created", "in_progress", "output_item.added", "content_part.added", "output_text.delta"],
    ...["output_text.done", "content_part.done", "output_item.done", "output_item.added"],
    ...["function_call_arguments.delta", "function_call_arguments.done", "output_item.done", "completed"],
  ]);
  const done = events.filter(({ type }) => type === "response.output_item.done");
  expect(done.map(({ item }) => item)).toEqual(events.at(-1).response.output);
});

it("forgets the responses that were used longest ago", () => {
  const memory = new ResponseMemory(100);
  for (const id of ["a", "b", "c"]) memory.remember(id, ["x".repeat(40)], []);
  memory.remember("too long", ["x".repeat(200)], []);
  expect(["a", "b", "c", "too long"].filter((id) => memory.recall(id))).toEqual(["b", "c"]);
});
