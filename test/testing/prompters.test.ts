import { describe, expect, it } from "vitest";
import {
  ChatTemplatePrompter,
  CompletionModelPrompter,
  Generator,
  InstructModelPrompter,
  LlamaInstructPrompter,
  type TextPrompter,
} from "../../src/index.ts";
import { type ScriptedReply, scriptedModel } from "../../src/testing/index.ts";
import { BOOK, FAMILIES } from "../support/call-families.ts";

const functions = [BOOK, { name: "book_all" }];
const booking = { name: "book", arguments: { nights: 12, late: true, tags: ["a b", "🦜"], city: 'Ø "slo"' } };
const all = { name: "book_all", arguments: {} };

const PROMPTERS: [string, TextPrompter][] = [
  ["instruct", new InstructModelPrompter()],
  ["llama2", new LlamaInstructPrompter()],
  ["completion", new CompletionModelPrompter()],
  ["no format", { prompt: (_input, _functions, name) => (name ? `Arguments of ${name}: ` : "Name: ") }],
  ...Object.entries(FAMILIES).map(([name, { source }]): [string, TextPrompter] => [
    name,
    new ChatTemplatePrompter({ template: source }),
  ]),
];

describe.each(PROMPTERS)("under the prompter %s", (family, prompter) => {
  const generatorOf = (script: ScriptedReply[], keyOrder?: "schema") =>
    new Generator(functions, scriptedModel(script), { prompter, keyOrder });

  it.each([undefined, "schema"] as const)(
    "a scripted model makes its calls, in the key order %s",
    async (order) => {
      const generator = generatorOf([booking, all, booking], order);
      expect(await generator.generate("Go")).toMatchObject(booking);
      expect(await generator.generate("Go")).toMatchObject(all);
      expect((await generator.respond("Go", { toolChoice: "required" })).calls).toMatchObject([booking]);
    },
  );

  it("a scripted model writes text, reasoning, answers and several calls", async () => {
    const calls = ["channels", "bare JSON"].includes(family) ? [booking] : [all, booking];
    const generator = generatorOf([
      { calls },
      { reasoning: "Hm.", text: "Yes" },
      { output: [1, 2] },
      "So be it",
    ]);
    expect((await generator.respond("Go")).calls).toMatchObject(calls);
    const { message } = await generator.respond("Go", { think: true });
    expect(message).toMatchObject({ reasoning_content: "Hm.", content: "Yes" });
    expect((await generator.respond("Go", { output: { type: "array" } })).output).toEqual([1, 2]);
    expect((await generator.respond("Go", { prefix: "So" })).message.content).toBe("So be it");
  });

  it("a scripted model that is overruled ends soon", async () => {
    const call = await generatorOf([{ name: "book", arguments: { nights: -1, wind: 3 } }]).generate("Go", {
      coerce: true,
    });
    expect([call.name, call.finishReason, call.argumentsJson.length < 60]).toEqual(["book", "stop", true]);
  });
});
