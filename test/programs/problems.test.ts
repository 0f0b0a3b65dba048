import { describe, expect, it } from "vitest";
import { z } from "zod";
import {
  ai,
  callTool,
  compaction,
  conversation,
  delegate,
  program,
  tool,
  ValueRejectedError,
} from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const AMOUNT = z.object({ euros: z.int().max(500) });
const TOO_MUCH = 'I cannot use 1200 for "euros": it must be at most 500.';
const QUESTION = 'What should I use for "euros"?';
const paying = (euros?: number) => ({ name: "pay", arguments: { euros } });
const RING = { name: "ring" };

function desk() {
  const ran: unknown[] = [];
  const pay = tool({ name: "pay", parameters: AMOUNT, run: ({ euros }) => ran.push(euros) && "paid" });
  const ring = tool({ name: "ring", run: () => ran.push("ring") && "rang" });
  return { ran, pay, ring, tools: [pay, ring] };
}

describe("a forbidden value", () => {
  it("ends the loop before any call of its reply runs, with no second try", async () => {
    const { ran, tools } = desk();
    const model = scriptedModel([{ calls: [RING, paying(1200)] }, paying(500)]);
    const error = await ai({ tools, model })("Ring, and pay 1200").catch((error) => error);
    expect(error).toBeInstanceOf(ValueRejectedError);
    expect([error.message, error.problems[0].meant, ran, model.prompts.length]).toEqual([
      TOO_MUCH,
      1200,
      [],
      1,
    ]);
  });

  it("is returned by respond, and thrown by gen", async () => {
    const { tools } = desk();
    const model = scriptedModel([paying(1200), { output: { euros: 1200 } }]);
    const reply = await program("a", (p) => p.user("Pay 1200").respond({ tools }))(undefined, { model });
    expect([reply.calls, reply.problems[0].message]).toEqual([[], TOO_MUCH]);
    const gen = program("b", (p) => p.user("Pay 1200").gen({ output: AMOUNT }));
    await expect(gen(undefined, { model })).rejects.toThrow(ValueRejectedError);
  });

  it("is coerced when the run is resumed with that setting, and the event says where", async () => {
    const { ran, tools } = desk();
    const clerk = ai({ tools, model: scriptedModel([paying(1200), paying(1200), "Done."]) });
    await expect(clerk("Pay 1200", { runId: "a" })).rejects.toThrow(TOO_MUCH);
    const marks: unknown[] = [];
    await clerk("Pay 1200", {
      runId: "a",
      coerce: true,
      onEvent: (event) => event.type === "reply" && marks.push(event.coerced),
    });
    expect([ran, marks]).toEqual([[500], [["/euros"], undefined]]);
  });

  it.each([[[]], [[compaction()]]])(
    "can be answered in the next turn, with the plugins %j",
    async (plugins) => {
      const { ran, tools } = desk();
      const model = scriptedModel([RING, paying(1200), paying(400), "Done.", "Bye."]);
      const chat = conversation(ai({ tools, model }), "a", { plugins });
      await expect(chat.send("Ring, and pay 1200")).rejects.toThrow(TOO_MUCH);
      expect(await chat.turns()).toMatchObject([{ status: "failed", problems: [{ meant: 1200 }] }]);
      expect(await chat.send("then send 400")).toMatchObject({ output: "Done.", problems: [] });
      await chat.send("Thanks");
      expect(ran).toEqual(["ring", 400]);
      for (const prompt of [model.prompts[2], model.prompts[4]]) {
        expect(prompt).toMatch(
          /user: Ring, and pay 1200.*tool: rang.*assistant: I cannot use 1200.*user: then send 400/s,
        );
      }
    },
  );

  it("in a delegate reaches the user, and both keep their history", async () => {
    const { ran, pay, ring } = desk();
    const inner = scriptedModel([paying(1200), paying(400), "Paid."]);
    const bank = delegate(ai({ name: "bank", input: z.string(), tools: [pay], model: inner }));
    const asking = (input: string) => ({ name: "bank", arguments: { input } });
    const model = scriptedModel([{ calls: [RING, asking("pay 1200")] }, asking("send 400"), "Done."]);
    const chat = conversation(ai({ tools: [ring, bank], model }), "a");
    await expect(chat.send("Ring, and pay 1200")).rejects.toThrow(ValueRejectedError);
    expect(model.prompts).toHaveLength(1);
    await chat.send("then send 400");
    expect(ran).toEqual(["ring", 400]);
    expect(model.prompts[1]).toMatch(/tool: rang.*assistant: I cannot use 1200/s);
    expect(inner.prompts[1]).toMatch(/user: pay 1200.*assistant: I cannot use 1200.*user: send 400/s);
  });

  it("in a delegate is no result of callTool", async () => {
    const model = scriptedModel([{ output: { euros: 1200 } }]);
    const read = delegate(ai({ name: "read", input: z.string(), output: AMOUNT, model }));
    const call = {
      id: "a",
      type: "function",
      function: { name: "read", arguments: '{"input": "1200"}' },
    } as const;
    await expect(callTool([read], call)).rejects.toThrow(ValueRejectedError);
  });
});

describe("a missing value", () => {
  it("lets the other calls run, and the loop go on", async () => {
    const { ran, tools } = desk();
    const model = scriptedModel([{ calls: [RING, paying()] }, "How much?"]);
    expect([await ai({ tools, model })("Ring and pay"), ran]).toEqual(["How much?", ["ring"]]);
  });

  it("is the answer in text, and an error where a value is due", async () => {
    const options = { tools: desk().tools, model: scriptedModel(() => paying()) };
    expect(await ai(options)("Pay")).toBe(QUESTION);
    await expect(ai({ ...options, output: AMOUNT })("Pay")).rejects.toThrow(ValueRejectedError);
  });

  it("is replayed from the log, although an answer was due", async () => {
    const { tools } = desk();
    const ask = program("ask", (p) => p.user("Pay").respond({ tools, output: AMOUNT }));
    const options = { runId: "a", model: scriptedModel([paying()]) };
    const first = await ask(undefined, options);
    expect([first.message.content, await ask(undefined, options)]).toEqual([QUESTION, first]);
  });
});

it("throws for a value that the caller's budget cut, and returns such a text", async () => {
  const model = scriptedModel([{ output: { amount: 123456789 } }, "A long answer."]);
  const read = ai({ output: z.object({ amount: z.int() }), model, maxLength: 14 });
  await expect(read("123456789")).rejects.toMatchObject({ name: "TruncatedOutputError", cutBy: "budget" });
  expect(await ai({ model, maxLength: 6 })("Go")).toBe("A long");
});

it("takes quotations only from the turn, if that is set", async () => {
  const output = z.object({ city: z.string().meta({ "x-quote": true }) });
  const model = scriptedModel(() => ({ output: { city: "Oslo" } }));
  const find = program("find", (p) => p.user("In Oslo").assistant("Yes").user("In Bergen").gen({ output }));
  expect(await find(undefined, { model })).toEqual({ city: "Oslo" });
  await expect(find(undefined, { model, quoteFrom: "turn" })).rejects.toThrow(ValueRejectedError);
});
