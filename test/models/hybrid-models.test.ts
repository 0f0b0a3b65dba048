import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Generator, HuggingfaceModel, LlamaModel, type Model, type Prediction } from "../../src/index.ts";
import { commonPrefixLength } from "../../src/models/cache/prefill.ts";
import type { RuntimeModel } from "../../src/models/runtime-model.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { type ToyArchitecture, toyGguf } from "./toy-gguf.ts";
import { type ToyExport, toyHybridOnnx } from "./toy-hybrid-onnx.ts";
import { toyTokenizer } from "./toy-tokenizer.ts";

type Load = (prefixCache?: string) => Promise<RuntimeModel>;

const END = toyTokenizer().tokens.indexOf("<|im_end|>");
const run = (from: number, length: number): number[] => Array.from({ length }, (_, i) => from + i);

/** A system message of 300 tokens with the functions, a user's of 50, and the opening of the reply. */
function chat(functions: number, request: number): number[] {
  return [...run(300 * functions, 299), END, ...run(2000 + request, 49), END, ...run(10, 10)];
}

function gguf(name: ToyArchitecture): Load {
  const path = join(temporaryFolder({ "toy.gguf": toyGguf(name) }), "toy.gguf");
  return (prefixCache) =>
    forThisTest(LlamaModel.load(path, { threads: 1, gpu: false, contextSize: 1000, prefixCache }));
}

function onnx(name: ToyExport): Load {
  const folder = temporaryFolder(toyHybridOnnx(name));
  return () => forThisTest(HuggingfaceModel.load(folder, { threads: 1, device: "cpu" }));
}

async function forThisTest(loading: Promise<RuntimeModel>): Promise<RuntimeModel> {
  const model = await loading;
  onTestFinished(() => model.dispose());
  return model;
}

async function costOf(model: RuntimeModel, tokens: number[], allowed?: Uint32Array): Promise<number> {
  const before = model.evaluatedTokens;
  await model.predict(tokens, { count: 40, allowed });
  return model.evaluatedTokens - before;
}

/** Too few tokens for the best logits to hold them all, so that llama.cpp must look a second time. */
function fewTokens(model: Model): Uint32Array {
  return model.vocabulary.emptyMask().fill(0xffff, 20, 21);
}

/** Writes a reply with a second look at each token, and returns what that cost. */
async function reply(model: RuntimeModel, prompt: number[], length: number): Promise<number> {
  const before = model.evaluatedTokens;
  for (let written = 1; written <= length; written++) {
    await costOf(model, [...prompt, ...run(500, written)], fewTokens(model));
  }
  return model.evaluatedTokens - before;
}

function expectSameLogits(actual: Prediction, expected: Prediction): void {
  expect(actual.logits).toHaveLength(expected.logits.length);
  const errors = Array.from(actual.logits, (logit, index) => Math.abs(logit - expected.logits[index]));
  expect(Math.max(...errors)).toBeLessThan(0.01);
}

const GGUF = (["qwen35", "lfm2", "granitehybrid", "mamba2", "gemma3"] as const).map((name) => ({
  name: `${name} on GGUF`,
  prepare: () => gguf(name),
}));
/** Where checkpoints go depends only on the kind of state. */
const GGUF_KINDS = GGUF.filter(({ name }) => /qwen|gemma/.test(name));
const ONNX = (["qwen3_5", "qwen3_5_text", "lfm2", "granitemoehybrid"] as const).map((name) => ({
  name: `${name} on ONNX`,
  prepare: () => onnx(name),
}));

describe.each([...GGUF, ...ONNX])("$name", ({ prepare }) => {
  it("predicts as a fresh evaluation does, whatever came before", async () => {
    const load = prepare();
    const model = await load();
    const options = { count: 16, allowed: fewTokens(model), guesses: [{ tokens: [7, 8, 9], chance: 1 }] };
    const ended = (prompt: number[], drop: number) => [...prompt.slice(0, -drop), 900, 901];
    // Each is reached by going back: into the reply's opening, the request, and the functions.
    const targets = [ended(chat(0, 0), 2), ended(chat(0, 0), 30), ended(chat(0, 0), 80)];
    for (const tokens of targets) {
      const expected = await (await load()).predict(tokens, options);
      for (const detour of [[chat(0, 0)], [chat(0, 0), run(1000, 40)]]) {
        for (const prompt of detour) await model.predict(prompt, options);
        expectSameLogits(await model.predict(tokens, options), expected);
      }
    }
  });

  it("reads a prompt once, and the functions once for all requests", async () => {
    const model = await prepare()();
    for (const [request, most] of [360, 60, 60].entries()) {
      const prompt = chat(0, request);
      expect(await costOf(model, prompt)).toBeLessThanOrEqual(most);
      expect(await costOf(model, prompt, fewTokens(model))).toBeLessThanOrEqual(5);
      // Token healing takes back the end of a prompt.
      const healed = [...prompt.slice(0, -2), 900];
      expect(await costOf(model, healed)).toBeLessThanOrEqual(5);
      expect(await reply(model, healed, 12)).toBeLessThanOrEqual(3 * 12 + 5);
      // A retry keeps the request, and words what follows it anew.
      expect(await costOf(model, [...prompt.slice(0, -10), ...run(700, 20)])).toBe(20);
    }
  });
});

describe.each([...GGUF_KINDS, ONNX[0]])("$name", ({ prepare }) => {
  it("keeps the functions of generators that take turns", async () => {
    const model = await prepare()();
    for (const functions of [0, 1, 2]) await costOf(model, chat(functions, 0));
    for (const request of run(1, 5)) await costOf(model, chat(2, request));
    for (const functions of [0, 1, 2]) expect(await costOf(model, chat(functions, 9))).toBe(60);
  });

  it("keeps functions that follow examples", async () => {
    const model = await prepare()();
    const examples = [...run(1500, 49), END, ...run(1600, 49), END];
    await costOf(model, [...examples, ...chat(0, 0)]);
    expect(await costOf(model, [...examples, ...chat(0, 1)])).toBe(60);
  });

  it("keeps the functions through a long conversation", async () => {
    const model = await prepare()();
    let prompt = chat(0, 0);
    await costOf(model, prompt);
    for (const turn of run(0, 6)) {
      // A template words a past reply otherwise than the model did.
      prompt = [...prompt.slice(0, -10), ...run(100 + turn, 39), END, ...prompt.slice(-60)];
      expect(await costOf(model, prompt)).toBe(100);
    }
    expect(await costOf(model, chat(0, 1))).toBe(60);
  });

  it("finds what prompts without end tokens share", async () => {
    const model = await prepare()();
    const costs = [];
    for (const request of run(0, 3))
      costs.push(await costOf(model, [...run(0, 400), ...run(1000 + request, 40)]));
    expect(costs[1]).toBeLessThanOrEqual(128);
    expect(costs[2]).toBe(40);
  });

  it("samples calls without reading their prompts again", async () => {
    const model = await prepare()();
    let held: readonly number[] = [];
    const rereads: number[] = [];
    const watched: Model = {
      ...model,
      tokenize: (text) => model.tokenize(text),
      async predict(tokens, options) {
        const before = model.evaluatedTokens;
        const prediction = await model.predict(tokens, { ...options, guesses: undefined });
        rereads.push(model.evaluatedTokens - before - tokens.length + commonPrefixLength(held, tokens));
        held = [...tokens];
        return prediction;
      },
    };
    const properties = {
      unit: { enum: ["celsius", "kelvin"] },
      days: { type: "integer", minimum: 1, maximum: 99 },
    };
    const parameters = { type: "object", properties, required: ["unit", "days"] };
    const functions = ["get_weather", "get_wind"].map((name) => ({ name, parameters }));
    const generator = new Generator(functions, watched);
    for (const request of ["Weather in Paris?", "And the wind in Rome, for two days?"]) {
      await generator.generate(request, { temperature: 0.7, seed: 1 });
    }
    expect(held.length).toBeGreaterThan(200);
    expect(Math.max(...rereads)).toBeLessThan(32);
  });
});

it("an ONNX graph that trims its cache gets checkpoints once that has shown", async () => {
  const load = onnx("mistral");
  const model = await load();
  for (const request of [0, 1]) await costOf(model, chat(0, request));
  const before = model.evaluatedTokens;
  const actual = await model.predict(chat(0, 2), { count: 16 });
  expect(model.evaluatedTokens - before).toBe(60);
  expectSameLogits(actual, await (await load()).predict(chat(0, 2), { count: 16 }));
});

it("a sliding window keeps the functions when an earlier request comes back", async () => {
  const model = await gguf("gemma3")();
  for (const request of [0, 1, 0]) await costOf(model, chat(0, request));
  expect(await costOf(model, chat(0, 2))).toBe(60);
});

it.each(GGUF_KINDS)("$name leaves its functions on disk for a later run", async ({ prepare }) => {
  const load = prepare();
  const folder = temporaryFolder();
  const expected = await (await load()).predict(chat(0, 1), { count: 16 });
  const first = await load(folder);
  await first.predict(chat(0, 0), { count: 16, functionPrefix: () => chat(0, 0).slice(0, 300) });
  await first.dispose();

  const second = await load(folder);
  expectSameLogits(await second.predict(chat(0, 1), { count: 16 }), expected);
  expect(second.evaluatedTokens).toBe(60);
  await second.dispose();
  expect(readdirSync(folder)).toHaveLength(1);
});
