import { expect, it } from "vitest";
import { ai, compaction, conversation, MemoryStore } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

/** Its summary is the old summary and then the users' words, so it shows exactly what was folded. */
function summarizer(limit = Number.POSITIVE_INFINITY) {
  return scriptedModel((prompt) => {
    if (!prompt.startsWith("system: Summarize")) return "ok";
    const parts = prompt.matchAll(/(?:Summary so far|user): "(\w*)"/g);
    return Array.from(parts, ([, text]) => text)
      .join("")
      .slice(-limit);
  });
}

const shown = (summary: string, ...texts: string[]) =>
  `system: Summary of the conversation so far:\n${summary}\nuser: ${texts.join("\nassistant: ok\nuser: ")}\n`;

it("shows the summary and the turns after it, and each branch has its own", async () => {
  const model = summarizer();
  const chat = conversation(ai({ model }), "ana", { plugins: [compaction({ keep: 2, every: 2 })] });
  const summaries = async () =>
    (await chat.entries<{ text: string }>("compaction", "summary")).map(({ text }) => text);
  const first = await chat.send("a");
  for (const text of "bcdefg") await chat.send(text);
  expect(model.prompts.at(-1)).toBe(shown("abcd", "e", "f", "g"));
  expect(await summaries()).toEqual(["ab", "abcd"]);
  expect(await chat.turns()).toHaveLength(7);

  await chat.branch(first.id);
  expect(await summaries()).toEqual([]);
  for (const text of "vwxyz") await chat.send(text);
  expect(model.prompts.at(-1)).toBe(shown("av", "w", "x", "y", "z"));
});

it("folds a conversation that had no compaction, piece by piece", async () => {
  const model = summarizer();
  const chat = conversation(ai({ model }), "ana");
  for (const text of "abcde") await chat.send(text);
  await chat.send("f", { plugins: [compaction({ keep: 0, every: 2 })] });
  expect(model.prompts.slice(5)).toHaveLength(3);
  expect(model.prompts.at(-1)).toBe(shown("abcd", "e", "f"));
});

it("reads, writes and prompts no more at turn 1,000 than at turn 100", async () => {
  let bytes = 0;
  class Metered extends MemoryStore {
    override async read(log: string, from?: number) {
      const events = await super.read(log, from);
      bytes += JSON.stringify(events).length;
      return events;
    }
    override append(log: string, position: number, event: { type: string }) {
      bytes += JSON.stringify(event).length;
      return super.append(log, position, event);
    }
  }
  const model = summarizer(4);
  const options = { store: new Metered(), plugins: [compaction({ keep: 2, every: 4 })] };
  const costs = [];
  for (let turn = 1; turn <= 1000; turn++) {
    bytes = 0;
    await conversation(ai({ model }), "ana", options).send("x");
    costs[turn] = { bytes, prompt: model.prompts.at(-1)?.length };
  }
  expect(costs[100].bytes).toBeGreaterThan(0);
  expect(costs.slice(997)).toEqual(costs.slice(97, 101));
});

it("keeps the summary so far when the model writes none", async () => {
  const plugins = [compaction({ keep: 0, every: 1, model: scriptedModel(["Ana is late.", ""]) })];
  const chat = conversation(ai({ model: scriptedModel(() => "ok") }), "ana", { plugins });
  for (const text of ["a", "b", "c"]) await chat.send(text);
  expect((await chat.entries("compaction", "summary")).at(-1)).toMatchObject({ text: "Ana is late." });
});
