import { describe, expect, test } from "vitest";
import { z } from "zod";
import { type CallFormat, Generator, type TextPrompter } from "../../src/index.ts";
import { loadLlama3WithTools } from "../prompters/fixtures.ts";
import { scriptedModel, textOfTokens } from "../support/fake-models.ts";
import { CUES, collect, FUNCTIONS, hermesCall } from "./fixtures.ts";

const OSLO = '{"city": "Oslo"}';
const TWO_CALLS = `${hermesCall("get_weather", OSLO)}\n${hermesCall("ping", "{}")}`;
const genericCall = (name: string, json: string) =>
  `<tool_call>{"name": "${name}", "arguments": ${json}}</tool_call>`;

const wanting = (family: keyof typeof CUES, script: Parameters<typeof scriptedModel>[2]) =>
  new Generator(
    FUNCTIONS,
    scriptedModel(
      family,
      CUES[family],
      script,
      family === "llama3" ? { chatTemplate: loadLlama3WithTools().chatTemplate } : {},
    ),
  );
const namesOf = ({ calls }: { calls: { name: string }[] }) => calls.map(({ name }) => name);

describe("each format", () => {
  test.each([
    ["qwen3", `Let me see.\n${TWO_CALLS}`, "Let me see.\n", ["get_weather", "ping"]],
    ["llama3", `{"name": "get_weather", "parameters": ${OSLO}}`, null, ["get_weather"]],
    [
      "gemma3",
      `On it. ${genericCall("get_weather", OSLO)}\n${genericCall("ping", "{}")}`,
      "On it. ",
      ["get_weather", "ping"],
    ],
  ] as const)("%s calls as it was trained to", async (family, script, content, names) => {
    const origins = new Set<string>();
    const reply = await wanting(family, script).respond("Go", {
      onToken: ({ origin }) => origins.add(origin),
    });
    expect(namesOf(reply)).toEqual(names);
    expect(reply).toMatchObject({ finishReason: "stop", message: { role: "assistant", content } });
    expect(reply.message.tool_calls?.[0]).toEqual({
      id: reply.calls[0].id,
      type: "function",
      function: { name: "get_weather", arguments: OSLO },
    });
    expect(origins).toEqual(new Set(["chosen", "forced"]));
  });

  const control = { special: "<|python_tag|>" };
  const framed: CallFormat = {
    open: [control],
    beforeArguments: [{ special: "<|image|>" }, { special: "<|finetune_right_pad_id|>" }],
    close: "",
    separator: [control],
  };
  test.each([
    [
      {
        open: '[TOOL_CALLS][{"name": "',
        beforeArguments: '", "arguments": ',
        close: "}",
        separator: ', {"name": "',
        end: "]",
      },
      `[TOOL_CALLS][{"name": "get_weather", "arguments": ${OSLO}}, {"name": "ping", "arguments": {}}]`,
    ],
    [
      framed,
      `<|python_tag|>get_weather<|image|><|finetune_right_pad_id|>${OSLO}<|python_tag|>ping<|image|><|finetune_right_pad_id|>{}`,
    ],
    [undefined, `${genericCall("get_weather", OSLO)}\n${genericCall("ping", "{}")}`],
  ])("a user's prompter with the format %j", async (format, script) => {
    const prompter: TextPrompter = { prompt: () => "Reply:", format };
    const generator = new Generator(FUNCTIONS, scriptedModel("llama3", "Reply:", script), { prompter });
    expect((await generator.respond("Go")).calls).toMatchObject([{ argumentsJson: OSLO }, { name: "ping" }]);
  });

  test.each([
    ["gemma3", "Use a <tool> or a <tool_cal"],
    ["llama3", '{"names": ["𓀀", "🦜"]}'],
    ["qwen3", "\ufeffHello"],
  ] as const)("%s: text that only resembles a call stays text", async (family, script) => {
    const { sums, reply } = await collect(wanting(family, script).stream("Go"));
    expect([sums.text, reply.message.content, reply.calls]).toEqual([script, script, []]);
  });

  test.each([" Done.", "\nDone.", "\n\nDone.", "\n\n\n"])(
    "prose after a call, %j, ends the reply",
    async (prose) => {
      expect(namesOf(await wanting("gemma3", genericCall("ping", "{}") + prose).respond("Go"))).toEqual([
        "ping",
      ]);
    },
  );

  test.each(["", "\n\n"])("calls may also be parted by %j", async (space) => {
    const script = genericCall("ping", "{}") + space + genericCall("get_weather", OSLO);
    expect(namesOf(await wanting("gemma3", script).respond("Go"))).toEqual(["ping", "get_weather"]);
  });
});

describe("options", () => {
  test("toolChoice and parallel", async () => {
    const generator = wanting("qwen3", TWO_CALLS);
    expect(namesOf(await generator.respond("Go", { toolChoice: "required" }))).toEqual([
      "get_weather",
      "ping",
    ]);
    expect(namesOf(await generator.respond("Go", { parallel: false }))).toEqual(["get_weather"]);
    expect(namesOf(await generator.respond("Go", { toolChoice: "none", maxTokens: 5 }))).toEqual([]);
    for (const toolChoice of [
      "ping",
      { name: "ping" },
      { type: "function", function: { name: "ping" } },
    ] as const) {
      expect(namesOf(await generator.respond("Go", { toolChoice }))).toEqual(["ping"]);
    }
  });

  test("a model that never stops calling is stopped at 16", async () => {
    const reply = await wanting("qwen3", `${hermesCall("ping", "{}")}\n`.repeat(20)).respond("Go", {
      maxIdenticalCalls: 99,
    });
    expect(new Set(reply.calls.map(({ id }) => id)).size).toBe(16);
    expect(reply).toMatchObject({ finishReason: "length", cutBy: "callLimit" });
  });

  test("a call closed by the budget stays out of the message", async () => {
    const script = `${hermesCall("ping", "{}")}\n${hermesCall("note", `{"text": "${"word ".repeat(50)}"}`)}`;
    const reply = await wanting("qwen3", script).respond("Go", { maxTokens: 50 });
    expect(reply.calls.map(({ finishReason }) => finishReason)).toEqual(["stop", "length"]);
    expect(reply).toMatchObject({
      finishReason: "length",
      message: { tool_calls: [{ function: { name: "ping" } }] },
    });
  });

  test("text is cut between characters, and only marked when it is cut", async () => {
    const generator = wanting("qwen3", "a𓀀b");
    const whole = (await generator.respond("Go")).usage.completionTokens;
    const cut = async (options: object) => {
      const { message, finishReason } = await generator.respond("Go", options);
      return [message.content, finishReason];
    };
    expect(await cut({ maxTokens: whole })).toEqual(["a𓀀b", "stop"]);
    expect(await cut({ maxTokens: 2 })).toEqual(["a", "length"]);
    expect(await cut({ maxLength: 2 })).toEqual(["a", "length"]);
    expect(await cut({ maxLength: 3 })).toEqual(["a𓀀", "length"]);
  });

  test("a stop string ends text, also inside a token, but never a call", async () => {
    const { sums, reply } = await collect(
      wanting("qwen3", "one twin two three").stream("Go", { stop: ["n tw", "zzz"] }),
    );
    expect([sums.text, reply.message.content, reply.finishReason]).toEqual(["one twi", "one twi", "stop"]);
    expect((await wanting("qwen3", TWO_CALLS).respond("Go", { stop: "Oslo" })).calls).toHaveLength(2);
  });

  test("a prefix starts the text, even in the middle of a word", async () => {
    const generator = wanting("qwen3", "The answer is 42");
    const { sums, reply } = await collect(generator.stream("Go", { prefix: "The ans" }));
    expect([sums.text, reply.message.content]).toEqual(["The answer is 42", "The answer is 42"]);
    await expect(generator.respond("Go", { prefix: "A", toolChoice: "required" })).rejects.toThrow(/prefix/);
  });

  test("beside an output schema, the same first bytes may become a call or an answer", async () => {
    const output = { type: "object", properties: { name: { type: "string" } }, required: ["name"] } as const;
    const answer = await collect(wanting("llama3", '{"name": "ping"}').stream("Go", { output }));
    expect(answer.reply).toMatchObject({ output: { name: "ping" }, calls: [] });
    expect(answer.sums.text).toBe('{"name": "ping"}');
    const call = await collect(
      wanting("llama3", '{"name": "ping", "parameters": {}}').stream("Go", { output }),
    );
    expect(call.reply).toMatchObject({ output: undefined, calls: [{ name: "ping" }] });
    expect(call.sums.text).toBe("");
  });
});

describe("think", () => {
  test.each([
    ["qwen3", "assistant\n<think>\n", `Hm, rain.\n</think>\n\n${hermesCall("ping", "{}")}`],
    ["gemma3", "model\n<think>\n", `Hm, rain.\n</think>\n${genericCall("ping", "{}")}`],
  ] as const)("%s reasons, and then calls", async (family, cue, script) => {
    const generator = new Generator(FUNCTIONS, scriptedModel(family, cue, script));
    const { sums, reply } = await collect(generator.stream("Go", { think: true }));
    expect(sums.reasoning).toBe("Hm, rain.\n");
    expect(reply).toMatchObject({
      message: { content: null, reasoning_content: "Hm, rain.\n" },
      calls: [{ name: "ping" }],
    });
  });

  test("reasoning that runs on is closed, which does not cut the reply", async () => {
    const model = scriptedModel("qwen3", "assistant\n<think>\n", "so ".repeat(99));
    const reply = await new Generator(FUNCTIONS, model).respond("Go", { think: 3, toolChoice: "ping" });
    expect(reply).toMatchObject({ finishReason: "stop", message: { reasoning_content: "so so so" } });
    expect(textOfTokens("qwen3", model.passes[0])).toMatch(/<think>\n$/);
  });
});

describe("stream", () => {
  const even = z.object({ n: z.int().refine((n) => n % 2 === 0, "must be even") });
  const digit = (prompt: string) => (prompt.includes("must be even") ? 4 : 3);

  test("arguments arrive piece by piece", async () => {
    const { events } = await collect(
      wanting("qwen3", hermesCall("note", '{"text": "one two three"}')).stream("Go"),
    );
    expect(events[0]).toMatchObject({ type: "call", index: 0, name: "note" });
    expect(events).toContainEqual({ type: "arguments", index: 0, delta: " two" });
  });

  test("a call that may be retried is held back, with the calls after it", async () => {
    const ping = hermesCall("ping", "{}");
    const model = scriptedModel("qwen3", CUES.qwen3, (prompt) =>
      digit(prompt) === 4
        ? hermesCall("halve", '{"n": 4}')
        : [ping, hermesCall("halve", '{"n": 3}'), ping].join("\n"),
    );
    const { sums, reply } = await collect(
      new Generator([...FUNCTIONS, { name: "halve", parameters: even }], model).stream("Go"),
    );
    expect(sums.calls.map(({ argumentsJson }) => argumentsJson)).toEqual(["{}", '{"n": 4}', "{}"]);
    expect(reply.calls).toMatchObject(sums.calls);
  });

  const tree = z.object({
    label: z.string(),
    get children() {
      return z.array(tree).optional();
    },
  });

  test.each([
    ["lengths and bounds", z.object({ label: z.string().min(1), n: z.int().max(9).optional() }), true],
    ["recursion", tree, true],
    ["a deep refinement", z.object({ label: z.union([z.null(), z.string().refine(Boolean)]) }), false],
    ["a transform", z.object({ label: z.string().transform((label) => label.trim()) }), false],
    ["a pattern", z.object({ label: z.string().regex(/one/) }), false],
    ["a format", z.object({ label: z.string(), mail: z.email().optional() }), false],
  ])("a zod schema with %s is held back only if it may fail", async (_, output, isStreamed) => {
    const json = '{"label": "one two three"}';
    const { events, sums } = await collect(wanting("qwen3", json).stream("Go", { output }));
    expect(sums.text).toBe(json);
    expect(events.length > 2).toBe(isStreamed);
  });

  test("what has been streamed is never written again", async () => {
    const parameters = z.object({ n: z.int() });
    Object.assign(parameters["~standard"], { validate: () => ({ issues: [{ message: "no" }] }) });
    const model = scriptedModel("qwen3", CUES.qwen3, hermesCall("halve", '{"n": 3}'));
    const generator = new Generator([{ name: "halve", parameters }], model);
    await expect(collect(generator.stream("Go"))).rejects.toThrow("after 1 attempt");
    await expect(generator.respond("Go")).rejects.toThrow("after 3 attempts");
  });

  test("an answer that may be retried is held back", async () => {
    const { sums, reply } = await collect(
      wanting("qwen3", (prompt) => `{"n": ${digit(prompt)}}`).stream("Go", { output: even }),
    );
    expect([sums.text, reply.message.content, reply.output]).toEqual(['{"n": 4}', '{"n": 4}', { n: 4 }]);
  });
});

describe("text that the budget cuts", () => {
  test.each([
    ["gemma3", "On it. ", genericCall("get_weather", OSLO)],
    ["gemma3", "", genericCall("get_weather", OSLO)],
    ["llama3", "", `{"name": "get_weather", "parameters": ${OSLO}}`],
  ] as const)("%s: %j never ends in a part of a call's markup", async (family, text, call) => {
    const generator = wanting(family, text + call);
    for (let maxTokens = 1; maxTokens <= 12; maxTokens++) {
      const { sums, reply } = await collect(generator.stream("Go", { maxTokens }));
      expect([sums.text, reply.finishReason]).toEqual([reply.message.content, "length"]);
      expect(sums.text).toBe(maxTokens > 4 ? text : text.slice(0, sums.text.length));
    }
  });

  test("keeps the start of a stop string, and a like text that the model ends itself", async () => {
    const cut = await wanting("gemma3", "One two three").respond("Go", { stop: "two three", maxTokens: 2 });
    const whole = await wanting("gemma3", "Write <tool").respond("Go");
    expect([cut.message.content, whole.message.content]).toEqual(["One two", "Write <tool"]);
  });
});
