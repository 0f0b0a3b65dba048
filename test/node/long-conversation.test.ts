import { expect, it } from "vitest";
import { ai, type CallTree, compaction, conversation, MemoryStore } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { watched } from "./bank.ts";

const promptTokens = ({ usage, children }: CallTree): number =>
  children.reduce((sum, child) => sum + promptTokens(child), usage?.promptTokens ?? 0);

it("with compaction, reads no more events and tokens at turn 1,000 than at turn 100", async () => {
  let rows = 0;
  const store = watched(new MemoryStore(), { read: (count) => (rows += count) });
  const assistant = ai({ model: scriptedModel(() => "Ok") });
  const costs = [];
  for (let turn = 1; turn <= 1000; turn++) {
    rows = 0;
    // Opened anew each time, as by a new process, so that no cache can hide a cost.
    const chat = conversation(assistant, "long", { store, plugins: [compaction({ keep: 2, every: 2 })] });
    const { tree } = await chat.send(String(turn).padStart(4, "0"));
    costs.push({ rows, tokens: promptTokens(tree()) });
  }
  // Two turns each, of which one folds.
  expect(costs.slice(998)).toEqual(costs.slice(98, 100));
  expect(Math.min(costs[99].rows, costs[99].tokens)).toBeGreaterThan(0);
});
