import { join } from "node:path";
import * as runtime from "node-llama-cpp";
import { afterEach, expect, it, onTestFinished, vi } from "vitest";
import { LlamaModel } from "../../src/index.ts";
import { LONG_TEXT_TOKENS, PromptReader } from "../../src/models/llama/prompt-reader.ts";
import { transposeValues } from "../../src/models/llama/state-layout.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { TEST_GGUF } from "../support/test-models.ts";
import { type ToyArchitecture, toyGguf } from "./toy-gguf.ts";

const text = (length: number, seed = 0): number[] =>
  Array.from({ length }, (_, index) => 100 + ((index * index + seed) % 899));
const toy = (name: ToyArchitecture) => join(temporaryFolder({ "toy.gguf": toyGguf(name) }), "toy.gguf");

async function load(path: string, parallel = 1) {
  const model = await LlamaModel.load(path, { threads: 1, gpu: false, contextSize: 2047, parallel });
  onTestFinished(() => model.dispose());
  return model;
}

/** In steps that are too short for the reader. */
async function inSteps(path: string, tokens: number[]) {
  const model = await load(path);
  for (let end = 500; end < tokens.length; end += 500)
    await model.predict(tokens.slice(0, end), { count: 1 });
  return model.predict(tokens, { count: 4 });
}

async function expectSame(model: LlamaModel, path: string, tokens: number[], tolerance = 0.01) {
  const [own, expected] = [await model.predict(tokens, { count: 4 }), await inSteps(path, tokens)];
  expect(own.tokens[0]).toBe(expected.tokens[0]);
  const errors = Array.from(own.logits, (logit, index) => Math.abs(logit - expected.logits[index]));
  expect(Math.max(...errors)).toBeLessThan(tolerance);
}

afterEach(() => vi.restoreAllMocks());

it("lets a trained model recall what stands far back in a long text", async () => {
  const read = vi.spyOn(PromptReader.prototype, "read");
  const model = await load(TEST_GGUF);
  const ask = "The code word of the harbour master is";
  const tokens = model.tokenize(`${ask} walnut.\n${"The tide came in and went out. ".repeat(100)}\n${ask}`);
  const { tokens: best } = await model.predict(tokens, { count: 1 });
  expect(read).toHaveResolvedWith(expect.any(Uint8Array));
  expect([best[0], model.evaluatedTokens]).toEqual([model.tokenize(" walnut")[0], tokens.length]);
});

it.each([1, 4])("gives the usual logits after a cached prefix, among %i sequences", async (parallel) => {
  const read = vi.spyOn(PromptReader.prototype, "read");
  const path = toy("llama");
  const model = await load(path, parallel);
  // The first sequence is taken, so that the state is another's.
  const sequence = model.openSequence();
  if (parallel > 1) await model.predict([5], { count: 1, sequence });
  const before = model.evaluatedTokens;
  await expectSame(model, path, text(900));
  await expectSame(model, path, [...text(850), ...text(1100, 1)]);
  expect(read.mock.settledResults.map(({ value }) => value instanceof Uint8Array)).toEqual([true, true]);
  expect(model.evaluatedTokens - before).toBe(2000);
  sequence.close();
});

it.each(["gemma3", "qwen35"] as const)("leaves %s, whose state is no plain cache, alone", async (name) => {
  const read = vi.spyOn(PromptReader.prototype, "read");
  const path = toy(name);
  await expectSame(await load(path), path, text(LONG_TEXT_TOKENS + 100));
  expect(read).not.toHaveBeenCalled();
});

it("keeps what was read before an abort", async () => {
  const path = toy("llama");
  const model = await load(path);
  const stop = new AbortController();
  const { prototype } = runtime.LlamaContextSequence;
  const real = prototype.controlledEvaluate;
  vi.spyOn(prototype, "controlledEvaluate").mockImplementation(function (this: typeof prototype, inputs) {
    if (this.nextTokenIndex > 500) stop.abort(new Error("Enough"));
    return real.call(this, inputs);
  });
  await expect(model.predict(text(2000), { count: 1, signal: stop.signal })).rejects.toThrow("Enough");
  expect(model.evaluatedTokens).toBeLessThan(1000);
  await expectSame(model, path, text(2000));
  expect(model.evaluatedTokens).toBe(2000);
});

it("reads the usual way where its context cannot be made, and does not try again", async () => {
  const path = toy("llama");
  const model = await load(path);
  const create = vi.spyOn(runtime.LlamaModel.prototype, "createContext").mockRejectedValue(new Error("Full"));
  for (const seed of [1, 2]) await model.predict(text(900, seed), { count: 1 });
  expect(create).toHaveBeenCalledOnce();
  create.mockRestore();
  await expectSame(model, path, text(900, 2));
});

it("refuses a state with another layout", async () => {
  const oneCell = [0, 0, 0, 1, 1, ...[0, 1, 0], ...[0, 1, 0, 0], ...[1, 4, 0, 7], ...[1, 4, 0, 9]];
  const state = (words: number[]) => Buffer.from(Uint32Array.from(words).buffer);
  const plain = state(oneCell);
  await transposeValues(plain);
  expect(plain).toEqual(state(oneCell.with(8, 1).with(17, 2).with(18, 2)));
  for (const other of [[...oneCell, 0], oneCell.slice(0, -1), oneCell.with(12, 8)])
    await expect(transposeValues(state(other))).rejects.toThrow(RangeError);
});
