import { expect, it } from "vitest";
import { z } from "zod";
import { ai, callTool, conversation, delegate, program } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { look, obedientModel } from "../programs/fixtures.ts";

const callOf = (name: string, args: object) =>
  ({ id: "1", type: "function", function: { name, arguments: JSON.stringify(args) } }) as const;

function team() {
  const model = scriptedModel(() => "noted");
  const clerk = ai({ name: "clerk", input: z.string(), model });
  return { prompts: model.prompts, boss: ai({ tools: [delegate(clerk)], model: obedientModel() }) };
}

it("gives the helper a conversation of its own, which follows the asking branch", async () => {
  const { boss, prompts } = team();
  const chat = conversation(boss, "ana");
  const first = await chat.send('clerk {"input":"a"}');
  await chat.send("small talk");
  await chat.send('clerk {"input":"b"}; clerk {"input":"c"}');
  await (await chat.branch(first.id)).send('clerk {"input":"d"}');
  expect(prompts.map((prompt) => prompt.replace(/user: |\n|assistant: noted/g, ""))).toEqual([
    "a",
    "ab",
    "abc",
    "ad",
  ]);
});

it("keeps apart two helpers of the same name, in their histories and in an evaluation", async () => {
  const models = [scriptedModel(() => "left"), scriptedModel(() => "right")];
  const tools = models.map((model, n) => delegate(ai({ input: z.string(), model }), { name: `helper${n}` }));
  const chat = conversation(ai({ tools, model: obedientModel() }), "ana");
  const turn = await chat.send('helper0 {"input":"a"}; helper1 {"input":"b"}');
  expect(models[1].prompts).toEqual(["user: b\n"]);
  await chat.rate(turn.tree().children[2].id, 1);
  expect(await chat.evaluate()).toMatchObject([{ input: "b", output: "right" }]);
});

it("remembers nothing outside a conversation", async () => {
  const { boss, prompts } = team();
  await boss('clerk {"input":"a"}; clerk {"input":"b"}');
  expect(prompts).toEqual(["user: a\n", "user: b\n"]);
});

it("shows the helper's calls under the tool call that asked", async () => {
  const model = scriptedModel([
    { name: "scout", arguments: { place: "hill" } },
    { name: "look" },
    "A view.",
    "Done.",
  ]);
  const scout = ai({ name: "scout", input: z.object({ place: z.string() }), tools: [look] });
  const boss = ai({ tools: [delegate(scout, { description: "Has a look." })], model });
  const turn = await conversation(boss, "ana").send("Go.");
  expect(model.prompts[0]).toContain("Has a look.");
  expect(turn.tree().children[1]).toMatchObject({
    kind: "tool",
    name: "scout",
    children: [
      { kind: "turn", input: { place: "hill" }, output: "A view.", children: [{}, { name: "look" }, {}] },
    ],
  });
});

it("tells the asking model of the helper's failure", async () => {
  const broken = program("broken", () => Promise.reject(new Error("No luck.")), { input: z.object({}) });
  expect(await ai({ tools: [delegate(broken)], model: obedientModel() })("broken {}")).toBe(
    "heard tool: Error: No luck.",
  );
});

it("works under callTool, with transforms applied once and references intact", async () => {
  const double = program("double", (_, { n }) => n, {
    input: z.object({ n: z.number().transform((n) => n * 2) }),
  });
  const nested = program("nested", () => "ok", { input: { type: "array", items: { $ref: "#" } } });
  const tools = [delegate(double), delegate(nested)];
  expect((await callTool(tools, callOf("double", { n: 2 }))).content).toBe("4");
  expect((await callTool(tools, callOf("nested", { input: [[[]]] }))).content).toBe("ok");
});

it("needs an input schema", () => {
  expect(() => delegate(program("bare", () => 1))).toThrow(/`input` schema/);
});
