import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { InvalidArgumentError } from "../../src/core/errors.ts";
import { ContextOverflowError, ModelDisposedError } from "../../src/models/errors.ts";
import type { Model, Prediction } from "../../src/models/model.ts";
import type { RuntimeModel } from "../../src/models/runtime-model.ts";
import { awkwardText, spelling } from "../models/spelling.ts";
import { TEST_RUNTIMES } from "../support/test-models.ts";

/** The runtime rounds sizes up to a multiple of 256, so this one leaves it no spare room. */
const CONTEXT_SIZE = 512;
const QUESTION = "What is the capital of France?";
const models = new Map<string, RuntimeModel>();

beforeAll(async () => {
  for (const { runtime, load } of TEST_RUNTIMES)
    models.set(runtime, await load({ contextSize: CONTEXT_SIZE }));
});
afterAll(() => Promise.all([...models.values()].map((model) => model.dispose())));

function chat(model: Model, request: string): number[] {
  const [open, close] = ["<|im_start|>", "<|im_end|>"].map((text) => model.controlTokens?.get(text) ?? -1);
  const text = (literal: string) => model.tokenize(literal);
  return [open, ...text(`user\n${request}`), close, ...text("\n"), open, ...text("assistant\n")];
}

function maskOf({ vocabulary }: Model, tokens: readonly number[]): Uint32Array {
  const mask = new Uint32Array(Math.ceil(vocabulary.size / 32));
  for (const token of tokens) mask[token >>> 5] |= 1 << (token & 31);
  return mask;
}

/** Quantized arithmetic differs a little with the size of a batch, so near ties may swap. */
function expectAlike(actual: Prediction, expected: Prediction, tolerance = 0.5): void {
  expect(actual.tokens[0]).toBe(expected.tokens[0]);
  expect(actual.logits).toHaveLength(expected.logits.length);
  for (let i = 0; i < actual.logits.length; i++) {
    expect(Math.abs(actual.logits[i] - expected.logits[i])).toBeLessThan(tolerance);
  }
}

describe("the runtimes", () => {
  it("agree on every token and on the template", () => {
    const [a, b] = [...models.values()].map(({ vocabulary, controlTokens, startTokens, chatTemplate }) => ({
      bytes: Array.from({ length: vocabulary.size }, (_, token) => String(vocabulary.bytes(token))),
      endTokens: vocabulary.endTokens,
      controlTokens,
      startTokens,
      chatTemplate,
    }));
    expect(a).toEqual(b);
    expect(a.chatTemplate?.source).toContain("<|im_start|>");
  });

  it("split text alike", () => {
    const [a, b] = models.values();
    const text = 'It\'s 12345 °C in 東京 🦜\n\n  {"key": [true]}<|im_end|>';
    expect(a.tokenize(text)).toEqual(b.tokenize(text));
  });

  it("predict alike, up to quantization", async () => {
    const [a, b] = models.values();
    const tokens = chat(a, QUESTION);
    expectAlike(await a.predict(tokens, { count: 10 }), await b.predict(tokens, { count: 10 }));
  });

  it("write the same greedy reply", async () => {
    const [a, b] = [...models.values()].map(async (model) => {
      const tokens = chat(model, QUESTION);
      for (let step = 0; step < 6; step++) tokens.push((await model.predict(tokens, { count: 1 })).tokens[0]);
      return tokens;
    });
    expect(await a).toEqual(await b);
  });
});

describe.each(TEST_RUNTIMES)("a model on $runtime", ({ runtime, load }) => {
  let model: RuntimeModel;
  beforeAll(() => {
    model = models.get(runtime) as RuntimeModel;
  });

  async function cost(tokens: number[], allowed?: Uint32Array): Promise<number> {
    const before = model.evaluatedTokens;
    await model.predict(tokens, { count: 5, allowed });
    return model.evaluatedTokens - before;
  }

  it("spells text exactly, with no control token", () => {
    fc.assert(
      fc.property(awkwardText(model, "grapheme-ascii"), (text) => {
        expect(spelling(model, model.tokenize(text))).toEqual(Buffer.from(text));
      }),
      { seed: 1, numRuns: 200 },
    );
  });

  it("shows a character that the vocabulary lacks as U+FFFD", () => {
    expect(spelling(model, model.tokenize("a\x04b")).toString()).toBe("a\ufffdb");
  });

  it("ranks the allowed tokens as a ranking of all tokens does", async () => {
    // A single token is always evaluated in the same way, so the logits must match closely.
    const tokens = model.tokenize("The");
    const all = await model.predict(tokens, { count: model.vocabulary.size });
    const ranked = Array.from(all.tokens);
    expect(new Set(ranked).size).toBe(model.vocabulary.size);
    const logitOf = new Map(ranked.map((token, i) => [token, all.logits[i]]));
    const masks = [
      [],
      ranked.slice(0, 3),
      ranked.slice(-3),
      ranked.slice(1020, 1100),
      ranked.slice(20_000),
      [...model.vocabulary.endTokens, ranked[7], ranked[30_000]],
    ];
    for (const allowed of masks) {
      const expected = allowed.map((token) => logitOf.get(token) ?? 0).sort((a, b) => b - a);
      const actual = await model.predict(tokens, { count: 40, allowed: maskOf(model, allowed) });
      expect(actual.tokens).toHaveLength(Math.min(40, allowed.length));
      Array.from(actual.tokens).forEach((token, i) => {
        expect(allowed.includes(token)).toBe(true);
        expect(actual.logits[i]).toBeCloseTo(expected[i], 3);
        expect(logitOf.get(token)).toBeCloseTo(expected[i], 3);
      });
    }
  });

  it("spends no pass on allowed tokens that lie beyond the margin", async () => {
    const tokens = chat(model, QUESTION);
    const ranked = Array.from((await model.predict(tokens, { count: 5000 })).tokens);
    const before = model.evaluatedTokens;
    const rankWith = async (best: number) => {
      const allowed = maskOf(model, [best, ranked[4999]]);
      return Array.from((await model.predict(tokens, { count: 5, allowed, margin: 5 })).tokens);
    };
    expect((await rankWith(ranked[0]))[0]).toBe(ranked[0]);
    expect(model.evaluatedTokens).toBe(before);
    expect(await rankWith(ranked[900])).toEqual([ranked[900], ranked[4999]]);
  });

  it("evaluates a shared prefix once", async () => {
    const prefix = model.tokenize("Once upon a time there was a");
    await cost([...prefix, 500, 501]);
    expect(await cost([...prefix, 500, 501, 502])).toBe(1);
    expect(await cost([...prefix, 600, 601])).toBe(2);
    expect(await cost(prefix)).toBe(1);
    expect(await cost(prefix)).toBe(0);
    const likely = Array.from((await model.predict(prefix, { count: 200 })).tokens).slice(-5);
    expect(await cost(prefix, maskOf(model, likely))).toBe(0);
    expect(await cost(prefix, maskOf(model, [5, 6]))).toBeLessThanOrEqual(1);
  });

  it("gives concurrent calls the answers that they get from a clean state", async () => {
    const prompts = [QUESTION, "What is 2 + 2?", "What is the capital of Peru?"].map((text) =>
      chat(model, text),
    );
    const alone = [];
    for (const prompt of prompts) {
      await model.predict([900], { count: 1 });
      alone.push(await model.predict(prompt, { count: 5 }));
    }
    const together = await Promise.all(prompts.map((prompt) => model.predict(prompt, { count: 5 })));
    for (const [i, prediction] of together.entries()) expectAlike(prediction, alone[i]);
  });

  it("stops between chunks when aborted, and fills its whole context afterwards", async () => {
    const tokens = model.tokenize(" red green blue".repeat(200)).slice(0, CONTEXT_SIZE);
    const controller = new AbortController();
    const before = model.evaluatedTokens;
    const aborted = model.predict(tokens, { count: 1, signal: controller.signal });
    queueMicrotask(() => controller.abort());
    await expect(aborted).rejects.toMatchObject({ name: "AbortError" });
    expect(model.evaluatedTokens - before).toBeLessThan(CONTEXT_SIZE);

    const next = await model.predict(tokens, { count: 1 });
    expect(spelling(model, [next.tokens[0]]).toString()).toBe(" blue");
    expect(model.evaluatedTokens - before).toBe(CONTEXT_SIZE);
    // Had the start been dropped to make room, this would be evaluated from scratch.
    expect(await cost(tokens.slice(0, -1))).toBe(1);
  });

  it("refuses bad arguments", async () => {
    const tooLong = new Array(CONTEXT_SIZE + 1).fill(500);
    await expect(model.predict(tooLong, { count: 1 })).rejects.toThrow(ContextOverflowError);
    for (const tokens of [[], [-1], [0.5], [model.vocabulary.size]]) {
      await expect(model.predict(tokens, { count: 1 })).rejects.toThrow(InvalidArgumentError);
    }
    await expect(model.predict([500], { count: 0 })).rejects.toThrow(InvalidArgumentError);
    await expect(load({ threads: 0 })).rejects.toThrow(InvalidArgumentError);
    await expect(load({ contextSize: 1.5 })).rejects.toThrow(InvalidArgumentError);
  });

  it("finishes its work when disposed, and then refuses more", async () => {
    const pending = model.predict([500], { count: 2 });
    await model.dispose();
    expect((await pending).tokens).toHaveLength(2);
    await expect(model.predict([500], { count: 1 })).rejects.toThrow(ModelDisposedError);
    expect(() => model.tokenize("a")).toThrow(ModelDisposedError);
  });
});
