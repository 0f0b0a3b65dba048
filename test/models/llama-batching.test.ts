import { join } from "node:path";
import { Command } from "commander";
import * as runtime from "node-llama-cpp";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { addModelFlags, loadFromFlags } from "../../src/cli/model-flags.ts";
import { Generator, LlamaModel, ModelRunError } from "../../src/index.ts";
import { LlamaSlot } from "../../src/models/llama/llama-slot.ts";
import { PassTimer } from "../../src/models/scheduler/pass-timer.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type ToyArchitecture, toyGguf } from "./toy-gguf.ts";
import { toyTokenizer } from "./toy-tokenizer.ts";

const END = toyTokenizer().tokens.indexOf("<|im_end|>");
const CONTEXT_SIZE = 511;
const FUNCTIONS = 300;

const run = (from: number, length: number): number[] => Array.from({ length }, (_, i) => from + i);
const pathOf = (name: ToyArchitecture) => join(temporaryFolder({ "toy.gguf": toyGguf(name) }), "toy.gguf");

/** The same functions, a request of its own, and the opening of the reply. */
function chat(request: number, length = 10 + 7 * request): number[] {
  return [...run(0, FUNCTIONS - 1), END, ...run(1000 + 50 * request, length), END, ...run(10, 5)];
}

async function load(name: ToyArchitecture, parallel?: number) {
  const model = await LlamaModel.load(pathOf(name), {
    threads: 1,
    gpu: false,
    contextSize: CONTEXT_SIZE,
    parallel,
  });
  onTestFinished(() => model.dispose());
  return model;
}

/** The best logits at each step of a reply. Its steps are of unequal lengths, and some need a second look. */
async function logitsAlong(model: LlamaModel, prompt: number[], steps: number): Promise<number[]> {
  const sequence = model.openSequence();
  const few = model.vocabulary.emptyMask().fill(0xffff, 20, 21);
  const logits = [];
  for (let step = 0, tokens = prompt; step < steps; step++) {
    const allowed = (step + prompt.length) % 3 === 0 ? few : undefined;
    logits.push(...(await model.predict(tokens, { count: 16, allowed, sequence })).logits);
    tokens = [...tokens, ...run(500 + step, 1 + ((step + prompt.length) % 4))].slice(0, CONTEXT_SIZE);
  }
  sequence.close();
  return logits;
}

async function logitsOf(model: LlamaModel): Promise<number[]> {
  // The third fills its context.
  const prompts = [chat(0), chat(1), chat(2, 200), chat(3), chat(4)];
  const replies = prompts.map((prompt, index) => logitsAlong(model, prompt, [8, 2, 6][index % 3]));
  return (await Promise.all(replies)).flat();
}

async function seededCallsOf(model: LlamaModel): Promise<string[]> {
  const properties = { unit: { enum: ["celsius", "kelvin"] }, days: { type: "integer", maximum: 999 } };
  const parameters = { properties, required: ["unit", "days"] };
  const generator = new Generator([{ name: "weather", parameters }], model);
  const calls = ["Paris?", "And Rome, for two days?", "Oslo"].map((request, seed) =>
    generator.generate(request, { temperature: 1, seed, maxTokens: 40 }),
  );
  return (await Promise.all(calls)).map(({ argumentsJson }) => argumentsJson);
}

afterEach(() => vi.restoreAllMocks());

it.each([
  { name: "llama", canPad: true },
  { name: "gemma3", canPad: true },
  { name: "qwen35", canPad: false },
  { name: "mamba2", canPad: false },
] as const)("$name gives the same results alone and in company", async ({ name, canPad }) => {
  const tokenCost = vi.spyOn(PassTimer.prototype, "tokenCost", "get").mockReturnValue(1 / 4);
  vi.spyOn(PassTimer.prototype, "sharingPays", "get").mockReturnValue(true);
  const evaluate = vi.spyOn(LlamaSlot.prototype, "evaluate");
  const alone = await load(name, 1);
  const logits = await logitsOf(alone);
  const { passes, evaluatedTokens } = alone;
  const calls = await seededCallsOf(alone);
  expect(new Set(calls).size).toBeGreaterThan(1);

  // Passes are cut to equal lengths where a token costs as on a CPU, and padded to them where as on a GPU.
  for (const [parallel, cost] of [
    [undefined, 1 / 4],
    [4, 1 / 256],
  ]) {
    tokenCost.mockReturnValue(cost);
    const model = await load(name, parallel);
    const errors = (await logitsOf(model)).map((logit, index) => Math.abs(logit - logits[index]));
    expect(errors).toHaveLength(logits.length);
    expect(Math.max(...errors)).toBeLessThan(0.01);
    expect(model.passes).toBeLessThan(passes);
    expect(model.evaluatedTokens, "the functions are read once").toBeLessThan(evaluatedTokens + FUNCTIONS);
    expect(await seededCallsOf(model)).toEqual(calls);
  }
  expect(evaluate.mock.calls.some(([, padding]) => padding > 0)).toBe(canPad);
});

it("carries the functions into a larger context, with the same logits", async () => {
  vi.spyOn(PassTimer.prototype, "sharingPays", "get").mockReturnValue(true);
  const [alone, growing] = [await load("llama", 1), await load("llama")];
  const logitsAfterGrowth = async (model: LlamaModel) => {
    await logitsAlong(model, chat(0), 1);
    return (await Promise.all([1, 3, 4].map((request) => logitsAlong(model, chat(request), 1)))).flat();
  };
  const expected = await logitsAfterGrowth(alone);
  const errors = (await logitsAfterGrowth(growing)).map((logit, index) => Math.abs(logit - expected[index]));
  expect(Math.max(...errors)).toBeLessThan(0.01);
  expect(growing.evaluatedTokens).toBeLessThan(alone.evaluatedTokens + FUNCTIONS / 2);
});

describe("a failed pass", () => {
  const options = { count: 16 };

  /** From now on llama.cpp refuses every batch of the next context that it is given. */
  function breakContext(onFailure?: () => void): Set<runtime.LlamaContext> {
    const broken = new Set<runtime.LlamaContext>();
    const { prototype } = runtime.LlamaContextSequence;
    const real = prototype.controlledEvaluate;
    vi.spyOn(prototype, "controlledEvaluate").mockImplementation(function (this: typeof prototype, inputs) {
      if (broken.size === 0) broken.add(this.context);
      if (!broken.has(this.context)) return real.call(this, inputs);
      onFailure?.();
      return real.call(this, [(2 ** 30) as runtime.Token]);
    });
    return broken;
  }

  it.each(["llama", "qwen35"] as const)("of %s ends its own requests, and no others", async (name) => {
    const model = await load(name, 4);
    const [one, two, between, arriving] = run(0, 4).map(() => ({
      ...options,
      sequence: model.openSequence(),
    }));
    for (const [index, each] of [one, two, between, arriving].entries())
      await model.predict(chat(index), each);
    let arrival: ReturnType<LlamaModel["predict"]> | undefined;
    const broken = breakContext(() => {
      arrival ??= model.predict([...chat(3), 7], arriving);
    });
    const failures = [one, two].map((each, index) =>
      model.predict([...chat(index), 7], each).catch((error) => error),
    );
    for (const error of await Promise.all(failures)) {
      expect(error).toBeInstanceOf(ModelRunError);
      expect(error.message).toMatch(/invalid token/);
    }

    const results = [await model.predict([...chat(2), 7], between), await arrival];
    expect([...broken].map(({ disposed }) => disposed)).toEqual([true]);
    const fresh = await load(name, 1);
    for (const [index, result] of results.entries()) {
      const { logits } = await fresh.predict([...chat(2 + index), 7], options);
      expect(result?.logits).toEqual(Array.from(logits, (logit) => expect.closeTo(logit, 1)));
    }
  });

  it("is overcome later where no new context can be made at first", async () => {
    const model = await load("llama", 1);
    const expected = await model.predict(chat(0), options);
    breakContext();
    await expect(model.predict(chat(1), options)).rejects.toThrow(ModelRunError);
    vi.spyOn(runtime.LlamaModel.prototype, "createContext").mockRejectedValueOnce(new Error("No memory"));
    await expect(model.predict(chat(1), options)).rejects.toThrow(/could not start again.*No memory/);
    expect(await model.predict(chat(0), options)).toEqual(expected);
  });
});

it.each([undefined, 4])("fits the GPU's layers beside the sequences of parallel: %s", async (parallel) => {
  const loadModel = vi.spyOn(runtime.Llama.prototype, "loadModel");
  await load("llama", parallel);
  const fitContext = { contextSize: (parallel ?? 1) * CONTEXT_SIZE };
  expect(loadModel.mock.lastCall?.[0].gpuLayers).toEqual({ fitContext });
});

it("--parallel reaches a GGUF model, and is refused for ONNX", async () => {
  const words = "--parallel 3 --threads 1 --context-size 100 --no-prefix-cache".split(" ");
  const flags = addModelFlags(new Command()).parse(words, { from: "user" }).opts();
  const model = await loadFromFlags({ ...flags, model: pathOf("llama"), gpu: "off" });
  onTestFinished(() => model.dispose());
  expect(model).toHaveProperty("parallel", 3);
  await expect(loadFromFlags({ ...flags, model: temporaryFolder() })).rejects.toThrow(
    /--parallel does not apply: .* runs on ONNX/,
  );
});
