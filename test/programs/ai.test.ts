import { expect, it } from "vitest";
import { z } from "zod";
import { ai, InvalidArgumentError, InvalidSchemaError, tool, ValidationError } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { look } from "./fixtures.ts";

it("shows the description, the examples and the input, with defaults filled in", async () => {
  const model = scriptedModel(["fellow"]);
  const synonym = ai({
    description: "Give a synonym.",
    input: z.object({ word: z.string(), tone: z.string().default("plain") }),
    examples: [{ input: { word: "big" }, output: "large" }],
    model,
  });
  expect(await synonym({ word: "man" })).toBe("fellow");
  expect(model.prompts[0].split("\n")).toEqual([
    "system: Give a synonym.",
    'user: {"word":"big","tone":"plain"}',
    "assistant: large",
    'user: {"word":"man","tone":"plain"}',
    "",
  ]);
});

it("fills in a JSON Schema's defaults, and refuses bad input before the model is asked", async () => {
  const model = scriptedModel(["ok"]);
  const count = ai({
    name: "count",
    input: { type: "object", properties: { to: { type: "integer", default: 3 } } },
    model,
  });
  await count();
  await expect(count({ to: "x" } as never)).rejects.toThrow(/Invalid input for count: .*to/);
  expect(model.prompts).toEqual(['user: {"to":3}\n']);
});

it("holds the answer to the output schema, whatever the model wants", async () => {
  const mood = ai({ output: z.enum(["glad", "sad"]), model: scriptedModel([{ output: "furious" }]) });
  expect(["glad", "sad"]).toContain(await mood("Well?"));
});

it("calls tools, and then gives a structured answer", async () => {
  const model = scriptedModel([{ name: "look" }, { output: { seen: true } }]);
  expect(await ai({ tools: [look], output: z.object({ seen: z.boolean() }), model })("Look.")).toEqual({
    seen: true,
  });
  expect(model.prompts[1]).toContain("tool: a secret view");
});

it("feeds a failed refinement back, as often as retries allows", async () => {
  const output = z.object({ n: z.number().refine((n) => n % 2 === 0, "must be even") });
  const script = [{ output: { n: 3 } }, { output: { n: 4 } }];
  const model = scriptedModel(script);
  expect(await ai({ output, retries: 1, model })("A number")).toEqual({ n: 4 });
  expect(model.prompts[1]).toContain("must be even");
  await expect(ai({ output, retries: 0, model: scriptedModel(script) })("A number")).rejects.toThrow(
    ValidationError,
  );
});

it("thinks first, and shows the reasoning to debug alone", async () => {
  const model = scriptedModel([{ reasoning: "Two and two.", output: 4 }]);
  const printed: string[] = [];
  const add = ai({ description: "1. Add.", output: z.number(), thinkThrough: true, model });
  expect(await add("2+2", { debug: (text) => printed.push(text) })).toBe(4);
  expect(printed).toEqual([
    expect.stringMatching(/^Prompt:\nsystem: 1\. Add\.\n\nThink it through.*\nuser: 2\+2$/),
    "Reasoning:\nTwo and two.",
    "Answer:\nassistant: 4",
  ]);
});

it("refuses a faulty definition at once", () => {
  expect(() => ai({ output: { type: "text" } })).toThrow(InvalidSchemaError);
  expect(() => ai({ descripton: "x" } as never)).toThrow(InvalidArgumentError);
  expect(() => ai({ tools: [look, look] })).toThrow(/Two functions/);
});

it("may allow more identical calls than three", async () => {
  let rolls = 0;
  const roll = tool({ name: "roll", run: () => ++rolls });
  const model = scriptedModel([{ calls: Array(5).fill({ name: "roll" }) }, "Done."]);
  await ai({ tools: [roll], maxIdenticalCalls: 5, model })("Roll five dice.");
  expect(rolls).toBe(5);
});

it("pays once where the model loops, and goes on with the calls that are left", async () => {
  const ran: string[] = [];
  const tools = ["pay", "mail"].map((name) => tool({ name, run: () => ran.push(name) }));
  const loop = [...Array(5).fill({ name: "pay" }), { name: "mail" }];
  const model = scriptedModel([{ calls: loop }, { name: "mail" }, "Done."]);
  expect(await ai({ tools, model })("Pay, and send the receipt.")).toBe("Done.");
  expect(ran).toEqual(["pay", "mail"]);
});
