// A value that the model meant and the schema forbids, as the official clients see it.

import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { jsonSchemaOutputFormat } from "@anthropic-ai/sdk/helpers/json-schema";
import { zodResponseFormat, zodTextFormat } from "openai/helpers/zod";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { eventsIn, PROTOCOLS } from "./fixtures.ts";
import { collect, posting, scripted } from "./openai/fixtures.ts";

const parameters = {
  type: "object",
  properties: { to: { type: "string" }, euros: { type: "integer", maximum: 500 } },
  required: ["to", "euros"],
};
const PAYMENT = z.object({ to: z.string(), euros: z.int().max(500) });
const messages = [{ role: "user", content: "Send 1200 euros to Ana, and 30 to Bo" }];
const send = (to, euros) => ({ name: "send", arguments: { to, euros } });
const [TOO_MUCH, FINE] = [send("Ana", 1200), send("Bo", 30)];
const TOLD = 'I cannot use 1200 for "euros": it must be at most 500.';
const PROBLEM = { path: "/euros", reason: "invalid", meant: 1200, keyword: "maximum", message: TOLD };

const anthropicOf = (fetch) =>
  new Anthropic({ apiKey: "key", baseURL: "http://local", maxRetries: 0, fetch });

/** Each client's parsing helpers, with the reply in common terms. */
const CLIENTS = {
  async chat({ chat }, stream, { required, answer, ...rest }) {
    const params = {
      model: "any",
      messages,
      tools: [{ type: "function", function: { name: "send", parameters, strict: true } }],
      ...(required && { tool_choice: "required" }),
      ...(answer && { response_format: zodResponseFormat(PAYMENT, "payment") }),
      ...rest,
    };
    const { choices, surecall } = await (stream
      ? chat.stream(params).finalChatCompletion()
      : chat.parse(params));
    const [{ message, finish_reason: stop }] = choices;
    const calls = (message.tool_calls ?? []).map((call) => [call.id, call.function.parsed_arguments]);
    return {
      text: message.content ?? "",
      refusal: message.refusal,
      parsed: message.parsed,
      calls,
      stop,
      surecall,
    };
  },
  async responses({ client: { responses } }, stream, { required, answer, ...rest }) {
    const params = {
      input: messages,
      tools: [{ type: "function", name: "send", parameters, strict: true }],
      ...(required && { tool_choice: "required" }),
      ...(answer && { text: { format: zodTextFormat(PAYMENT, "payment") } }),
      ...rest,
    };
    const response = await (stream ? responses.stream(params).finalResponse() : responses.parse(params));
    const { output, output_text: text, output_parsed: parsed, status: stop, surecall } = response;
    const refusal =
      output.flatMap((item) => item.content ?? []).find((part) => part.refusal)?.refusal ?? null;
    const calls = output.filter((item) => item.call_id).map((call) => [call.call_id, call.parsed_arguments]);
    return { text, refusal, parsed, calls, stop, surecall };
  },
  async anthropic({ fetch }, stream, { required, answer, ...rest }) {
    const params = {
      model: "any",
      max_tokens: 1000,
      messages,
      tools: [{ name: "send", input_schema: parameters }],
      ...(required && { tool_choice: { type: "any" } }),
      ...(answer && { output_config: { format: jsonSchemaOutputFormat(parameters, { transform: false }) } }),
      ...rest,
    };
    const client = anthropicOf(fetch).messages;
    let streamed: unknown;
    const onEvent = (event) => {
      if (event.type === "message_delta") streamed = event.surecall;
    };
    const message = await (stream
      ? client.stream(params).on("streamEvent", onEvent).finalMessage()
      : client.parse(params));
    return {
      text: message.content.map((block) => block.text ?? "").join(""),
      refusal: message.stop_details?.explanation ?? null,
      parsed: message.parsed_output,
      calls: message.content.filter((block) => block.input).map((call) => [call.id, call.input]),
      stop: message.stop_reason,
      surecall: streamed ?? message.surecall,
    };
  },
};

describe.each([
  { name: "chat", plain: "stop", called: "tool_calls", refused: "stop" },
  { name: "responses", plain: "completed", called: "completed", refused: "completed" },
  { name: "anthropic", plain: "end_turn", called: "tool_use", refused: "refusal" },
])("$name", ({ name, plain, called, refused }) => {
  describe.each([false, true])("with stream: %s", (stream) => {
    const ask = (reply, params = {}, options = {}) =>
      CLIENTS[name](scripted([reply], options), stream, params);

    it.each([false, true])("answers in text, where a call is required: %s", async (required) => {
      expect(await ask(TOO_MUCH, { required })).toEqual({
        text: TOLD,
        refusal: null,
        parsed: null,
        calls: [],
        stop: plain,
        surecall: { problems: [{ name: "send", ...PROBLEM }], calls: {} },
      });
    });

    it("asks for a value that nobody gave", async () => {
      const { text, calls, surecall } = await ask({ name: "send", arguments: { to: "Ana" } });
      expect([text, calls]).toEqual(['What should I use for "euros"?', []]);
      expect(surecall.problems).toMatchObject([{ reason: "missing", path: "/euros" }]);
    });

    it("keeps a valid call beside a rejected one", async () => {
      const { text, calls, stop, surecall } = await ask({ calls: [TOO_MUCH, FINE] });
      expect([text, stop, calls]).toEqual([TOLD, called, [[expect.any(String), FINE.arguments]]]);
      const sure = expect.closeTo(1);
      expect(surecall.calls).toEqual({
        [calls[0][0]]: {
          confidence: { name: sure, arguments: { to: sure, euros: sure } },
          quotes: [],
          coerced: [],
        },
      });
    });

    it.each([
      ["answer", { output: TOO_MUCH.arguments }],
      ["call", TOO_MUCH],
    ])("refuses a rejected %s where an answer is due", async (_, reply) => {
      const got = await ask(reply, { answer: true });
      expect(got).toMatchObject({ text: "", refusal: TOLD, parsed: null, calls: [], stop: refused });
      expect(got.surecall).toEqual({ problems: [expect.objectContaining(PROBLEM)], calls: {} });
    });

    it("coerces as the request says, or else as the server does", async () => {
      const call = await ask(TOO_MUCH, { surecall: { coerce: true } });
      expect(call.calls[0][1].euros).toBeLessThanOrEqual(500);
      expect(call.surecall.calls[call.calls[0][0]].coerced).toEqual(["/euros"]);
      const answer = await ask({ output: TOO_MUCH.arguments }, { answer: true }, { coerce: true });
      expect(answer.parsed.euros).toBeLessThanOrEqual(500);
      expect(answer.surecall).toMatchObject({ problems: [], answer: { coerced: ["/euros"] } });
      expect((await ask(TOO_MUCH, { surecall: { coerce: false } }, { coerce: true })).text).toBe(TOLD);
    });
  });

  describe("with streamCalls", () => {
    const ask = (reply, params = {}) => CLIENTS[name](scripted([reply], { streamCalls: true }), true, params);

    it.each([
      ["a call", TOO_MUCH, {}, { text: TOLD, calls: [] }],
      ["a first call", { calls: [TOO_MUCH, FINE] }, {}, { calls: [[expect.any(String), FINE.arguments]] }],
      ["a last call", { calls: [FINE, TOO_MUCH] }, {}, { calls: [[expect.any(String), FINE.arguments]] }],
      [
        "an answer",
        { output: TOO_MUCH.arguments },
        { answer: true },
        { text: "", refusal: TOLD, parsed: null },
      ],
    ])("takes back %s that it has begun, or else fails", async (_, reply, params, expected) => {
      if (name === "responses") expect(await ask(reply, params)).toMatchObject(expected);
      else
        await expect(ask(reply, params)).rejects.toMatchObject({
          error: { surecall: { problems: [PROBLEM] } },
          message: expect.stringContaining("I cannot use 1200"),
        });
    });

    it("streams a valid answer", async () => {
      expect((await ask({ output: FINE.arguments }, { answer: true })).parsed).toEqual(FINE.arguments);
    });
  });
});

describe.each(PROTOCOLS)("$url", ({ url, body }) => {
  const tools = JSON.parse(
    JSON.stringify(body.tools, (key, value) =>
      key === "name" ? "send" : ["parameters", "input_schema"].includes(key) ? parameters : value,
    ),
  );
  const request = { [body.input ? "input" : "messages"]: messages, tools };

  it.each([false, true])("sends no end of a rejected call, with streamCalls: %s", async (streamCalls) => {
    const [records, onError] = [[], vi.fn()];
    const { fetch } = scripted([TOO_MUCH], { streamCalls, onError, onRequest: (each) => records.push(each) });
    const events = eventsIn(await (await fetch(url, posting({ ...request, stream: true }))).text());
    const pieces = events.map(
      ({ type, delta, choices }) =>
        choices?.[0].delta.tool_calls?.[0].function.arguments ??
        (type === "response.function_call_arguments.delta" ? delta : delta?.partial_json),
    );
    expect(pieces.join("")).toBe(streamCalls ? '{"to": "Ana"' : "");
    const ends = events.filter(
      ({ type, item }) => /arguments.done/.test(type) || (item?.call_id && /done/.test(type)),
    );
    expect(ends).toEqual([]);
    if (streamCalls) expect(events.map(({ type }) => type)).not.toContain("content_block_stop");
    const status = streamCalls && !url.includes("responses") ? 422 : 200;
    expect([records.map((each) => each.status), onError.mock.calls]).toEqual([[status], []]);
  });

  it.each([
    [{ coerc: true }, "surecall.coerc"],
    [{ coerce: "yes" }, "surecall.coerce"],
    [{ quote_from: "all" }, "surecall.quote_from"],
    [3, "'surecall'"],
  ])("gives surecall: %j a 400", async (surecall, named) => {
    const response = await scripted([]).fetch(url, posting({ ...request, surecall }));
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringContaining(named),
    ]);
  });
});

it.each([false, true])(
  "lets no tool runner run a rejected call, with streamCalls: %s",
  async (streamCalls) => {
    const run = vi.fn(() => "Sent");
    const { chat, fetch } = scripted(() => TOO_MUCH, { streamCalls });
    const asked = { model: "any", max_tokens: 1000, messages, stream: true };
    const tools = [{ type: "function", function: { name: "send", parameters, function: run } }];
    const tool = betaTool({ name: "send", description: "Sends", inputSchema: parameters, run });
    const outcomes = await Promise.allSettled([
      chat.runTools({ ...asked, tools }).finalContent(),
      anthropicOf(fetch)
        .beta.messages.toolRunner({ ...asked, tools: [tool] })
        .runUntilDone(),
    ]);
    expect(outcomes.map(({ status }) => status)).toEqual(
      Array(2).fill(streamCalls ? "rejected" : "fulfilled"),
    );
    expect(run).not.toHaveBeenCalled();
  },
);

it.each([
  [{}, {}, false],
  [{ streamCalls: true }, {}, true],
  [{}, { coerce: true }, true],
])("with %j and surecall: %j, sends an answer in pieces: %s", async (options, surecall, isInPieces) => {
  const { chat } = scripted([{ output: FINE.arguments }], options);
  const params = { model: "any", messages, response_format: parameters, surecall };
  const chunks = await collect(
    await chat.create({ ...params, stream: true, stream_options: { include_usage: true } }),
  );
  const pieces = chunks.flatMap(({ choices }) => choices[0]?.delta.content || []);
  expect([JSON.parse(pieces.join("")), pieces.length > 1]).toEqual([FINE.arguments, isInPieces]);
  expect(Object.keys(chunks.at(-1).surecall.answer.confidence)).toEqual(["to", "euros"]);
});

describe("quotations", () => {
  const schema = {
    type: "object",
    properties: { city: { type: "string", "x-quote": true } },
    required: ["city"],
  };
  const use = (id) => ({ type: "tool_use", id, name: "find", input: {} });
  const user = (content) => ({ role: "user", content });

  async function reportFor(path, body, { fetch } = scripted([{ output: { city: "Oslo" } }])) {
    const format = { type: "json_schema", schema };
    const answering = path === "messages" ? { output_config: { format } } : { response_format: format };
    return (await (await fetch(`http://local/v1/${path}`, posting({ ...body, ...answering }))).json())
      .surecall;
  }

  it.each([
    ["chat/completions", { messages: [user("Hi"), { ...user("To Oslo"), name: "Ana" }] }, { message: 1 }],
    ["responses", { instructions: "Be brief", input: "To Oslo" }, { message: 0 }],
    [
      "responses",
      {
        input: [
          user("Hi"),
          { role: "assistant", content: "Wait" },
          { type: "function_call", call_id: "a", name: "find", arguments: "{}" },
          { type: "function_call_output", call_id: "a", output: "To Oslo" },
        ],
      },
      { message: 3 },
    ],
    [
      "messages",
      {
        system: "Be brief",
        messages: [
          user("Hi"),
          { role: "assistant", content: [use("a"), use("b")] },
          user([
            { type: "tool_result", tool_use_id: "a", content: "None" },
            { type: "tool_result", tool_use_id: "b", content: "To Oslo", is_error: true },
          ]),
        ],
      },
      { message: 2, part: 1 },
    ],
  ])("are placed in the client's own request to %s", async (path, body, place) => {
    const { answer } = await reportFor(path, body);
    expect(answer.quotes).toEqual([{ path: "/city", text: "Oslo", ...place, start: 3, end: 7 }]);
  });

  it("have no place in a previous response", async () => {
    const server = scripted(["Yes", { output: { city: "Oslo" } }]);
    const { id } = await server.client.responses.create({ input: "To Oslo" });
    const { answer } = await reportFor("responses", { previous_response_id: id, input: "Where?" }, server);
    expect(answer.quotes).toEqual([{ path: "/city", text: "Oslo" }]);
  });

  it("come only from the latest turn with quote_from", async () => {
    const history = [user("To Oslo"), { role: "assistant", content: "Yes" }, user("To Rome")];
    const report = await reportFor("chat/completions", {
      messages: history,
      surecall: { quote_from: "turn" },
    });
    expect(report).toMatchObject({ problems: [{ meant: "Oslo", keyword: "x-quote" }] });
  });
});
