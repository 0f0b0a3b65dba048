import { describe, expect, it } from "vitest";
import { RepetitionGuard } from "../../src/engine/decode/repetition.ts";
import {
  ai,
  Constrainer,
  conversation,
  Generator,
  type Model,
  program,
  RegexConstraint,
  TruncatedOutputError,
  tool,
} from "../../src/index.ts";
import { createFetch } from "../../src/server/openai/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const numbers = (length: number) => Array.from({ length }, (_, index) => 125_000 + index);
const LIST = { type: "array", items: { type: "integer" } } as const;
const parameters = { type: "object", properties: { text: { type: "string" } }, required: ["text"] } as const;
const write = tool({ name: "write", parameters, run: () => "Written" });
const LONG = numbers(170).join(" ");

const writing = (text: string, contextSize: number): Model =>
  scriptedModel(() => ({ name: "write", arguments: { text } }), { contextSize });
const failureOf = (task: Promise<unknown>): Promise<TruncatedOutputError> =>
  task.then(
    () => expect.unreachable(),
    (error) => (error instanceof TruncatedOutputError ? error : Promise.reject(error)),
  );

describe("a long answer", () => {
  it("comes whole from ai()", async () => {
    const list = ai({ output: LIST, model: scriptedModel([{ output: numbers(150) }]) });
    expect(await list("Count")).toEqual(numbers(150));
  });

  it("comes whole from the server, which reports a full context as length", async () => {
    const ask = async (contextSize: number) => {
      const tools = [{ type: "function", function: { name: "write", parameters } }];
      const body = JSON.stringify({ model: "any", messages: [{ role: "user", content: "Go" }], tools });
      const init = { method: "POST", headers: { "content-type": "application/json" }, body };
      const response = await createFetch(writing(LONG, contextSize))(
        "http://localhost/v1/chat/completions",
        init,
      );
      return Object(await response.json()).choices[0];
    };
    const { finish_reason, message } = await ask(2000);
    expect([finish_reason, JSON.parse(message.tool_calls[0].function.arguments).text]).toEqual([
      "tool_calls",
      LONG,
    ]);
    expect((await ask(400)).finish_reason).toBe("length");
  });
});

describe("an answer that the context cuts", () => {
  const counting = (contextSize: number) => scriptedModel(() => ({ output: numbers(60) }), { contextSize });

  it("throws from ai(), with the part", async () => {
    const error = await failureOf(ai({ output: LIST, model: counting(400) })("Count"));
    expect(error).toMatchObject({
      cutBy: "contextSize",
      message: expect.stringContaining("context is full"),
    });
    expect((error.partial as number[]).slice(0, 3)).toEqual(numbers(3));
  });

  it.each([{ maxTokens: 20 }, { maxTokens: 5000 }, { maxLength: 20 }])(
    "is not returned bare under %j either",
    async (budget) => {
      const { cutBy, partial } = await failureOf(
        ai({ output: LIST, model: counting(400), ...budget })("Count"),
      );
      const list = partial as number[];
      expect([cutBy, list[0], list.length < 60]).toEqual(["budget", 125_000, true]);
    },
  );

  it("is asked for again when its turn is resumed", async () => {
    const chat = conversation(ai({ output: LIST }), "count", { model: counting(400) });
    await failureOf(chat.send("Count"));
    expect((await chat.resume(undefined, { model: counting(2000) })).output).toEqual(numbers(60));
  });

  it("throws wherever a bare value is returned, and is marked elsewhere", async () => {
    const model = writing(LONG, 400);
    const generator = new Generator([write], model);
    const cut = { finishReason: "length", cutBy: "contextSize" };
    expect(await generator.generate("Go")).toMatchObject(cut);
    expect(await generator.respond("Go")).toMatchObject(cut);
    const start = { text: expect.stringMatching(/^125000 125001/) };
    expect((await failureOf(generator.generateArguments("Go", "write"))).partial).toEqual(start);
    expect((await failureOf(ai({ tools: [write], model })("Go"))).partial).toMatchObject({
      arguments: start,
    });

    const talker = scriptedModel(() => LONG, { contextSize: 100 });
    const bare = [
      () => program("gen", (p) => p.user("Go").gen(), { model: talker })(),
      () => new Constrainer(talker).generate("Go", new RegexConstraint(/[\d ]+/)),
    ];
    for (const run of bare) expect((await failureOf(run())).partial).toEqual(start.text);
    expect(await program("respond", (p) => p.user("Go").respond(), { model: talker })()).toMatchObject(cut);
  });
});

describe("a model that repeats itself", () => {
  const LOOP = "and so on, ".repeat(120);

  it("is stopped long before the context is full, unless it has a budget", async () => {
    const generator = new Generator([write], writing(LOOP, 4000));
    const call = await generator.generate("Go");
    expect(call).toMatchObject({ finishReason: "length", cutBy: "repetition" });
    expect(call.arguments.text.length).toBeLessThan(1200);
    expect(await generator.generateArguments("Go", "write", { maxTokens: 2000 })).toEqual({ text: LOOP });
  });

  it("may do so as far as the schema requires", async () => {
    const output = Array(600).fill(7);
    const model = scriptedModel([{ output }], { contextSize: 4000 });
    expect(await ai({ output: { ...LIST, minItems: 600 }, model })("Go")).toEqual(output);
  });

  const stuckAt = (room: number, tokenAt: (index: number) => number): number | undefined => {
    const guard = new RepetitionGuard(room);
    for (let index = 0; index < Math.min(room, 10_000); index++)
      if (guard.add(tokenAt(index), () => 3)) return index;
    return undefined;
  };

  it.each([1, 2, 7, 100, 500])("is found with a cycle of %i tokens", (period) => {
    const found = stuckAt(8000, (index) => (index < 300 ? -index : index % period));
    expect(found).toBeGreaterThan(2300);
    expect(found).toBeLessThan(2400 + 2 * period);
  });

  it("has more room in a larger context", () => {
    expect([2000, 16_000, 1e6].map((room) => stuckAt(room, () => 1))).toEqual([1088, 4064, 8256]);
  });

  it("is not stopped while anything changes, as in rows that differ in one number", () => {
    expect(stuckAt(8000, (index) => (index % 300 === 0 ? 1000 + index : index % 5))).toBeUndefined();
  });
});
