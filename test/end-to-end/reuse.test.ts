import { copyFileSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { Generator, LlamaModel, type Model } from "../../src/index.ts";
import type { RuntimeModel } from "../../src/models/runtime-model.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { TEST_GGUF, TEST_RUNTIMES } from "../support/test-models.ts";

const CONTEXT_SIZE = 1024;

/** A prompt whose answer lies at its very start, so that a wrong state gives a wrong answer. */
function story(model: Model, animal: string, filler: string): number[] {
  return model.tokenize(`Tom has a pet ${animal}.${filler.repeat(10)} Tom has a pet`);
}

async function answer(model: RuntimeModel, tokens: number[]) {
  const before = model.evaluatedTokens;
  const [token] = Array.from((await model.predict(tokens, { count: 1 })).tokens);
  return {
    text: Buffer.from(model.vocabulary.bytes(token) ?? []).toString(),
    cost: model.evaluatedTokens - before,
  };
}

describe.each(TEST_RUNTIMES)("on $runtime", ({ load }) => {
  let model: RuntimeModel;
  beforeAll(async () => {
    model = await load({ contextSize: CONTEXT_SIZE });
  });
  afterAll(() => model.dispose());

  it("prompts that take turns are each evaluated once", async () => {
    const animals = ["rabbit", "snake", "turtle"];
    for (const animal of animals) await answer(model, story(model, animal, " The sun is out."));
    for (const animal of [...animals, ...animals]) {
      expect(await answer(model, story(model, animal, " The sun is out."))).toEqual({
        text: ` ${animal}`,
        cost: 1,
      });
    }
  });

  it("a right guess needs no pass, and a wrong one leaves no trace", async () => {
    const prompt = model.tokenize("Days: Monday, Tuesday,");
    const [wednesday, thursday, red] = [" Wednesday,", " Thursday,", " red,"].map((text) =>
      model.tokenize(text),
    );
    const guesses = [wednesday, red, red].map((tokens) => ({ tokens, chance: 1 }));
    // An ONNX graph must first have shown what kind of cache it has.
    await model.predict([500], { count: 1 });
    const first = await model.predict(prompt, { count: 1, guesses });
    expect(first.tokens[0]).toBe(wednesday[0]);
    expect(await answer(model, [...prompt, ...wednesday])).toEqual({ text: " Thursday", cost: 0 });
    expect(await answer(model, [...prompt, ...wednesday, ...thursday])).toEqual({ text: " Friday", cost: 2 });
  });

  it("a guess is checked like any token, and never outgrows the context", async () => {
    const guess = (tokens: number[]) => ({ count: 1, guesses: [{ tokens, chance: 1 }] });
    await expect(model.predict([500, 501], guess([-1]))).rejects.toThrow(/Token -1/);
    const tiny = await load({ contextSize: 4 });
    await tiny.predict([500], { count: 1 });
    await tiny.predict([500, 501, 502], guess([503, 504]));
    expect(tiny.evaluatedTokens).toBe(3);
    await tiny.dispose();
  });

  it("drafting saves passes, and does not change a greedy call", async () => {
    const book = {
      name: "book_hotel",
      parameters: {
        type: "object",
        properties: { city: { type: "string" }, nights: { type: "string" } },
        required: ["city", "nights"],
      },
    };
    const run = async (request: string, withGuesses: boolean) => {
      let passes = 0;
      const counting: Model = {
        ...model,
        tokenize: (text) => model.tokenize(text),
        async predict(tokens, options) {
          const before = model.evaluatedTokens;
          const prediction = await model.predict(
            tokens,
            withGuesses ? options : { ...options, guesses: undefined },
          );
          if (model.evaluatedTokens > before) passes++;
          return prediction;
        },
      };
      const { argumentsJson } = await new Generator([book], counting).generate(request, { maxTokens: 40 });
      return { argumentsJson, passes };
    };
    const total = { plain: 0, drafted: 0 };
    for (const request of ["Book a hotel in San Diego for 12 nights.", "On 5 May, book 3 nights in Paris."]) {
      const [plain, drafted] = [await run(request, false), await run(request, true)];
      expect(drafted.argumentsJson).toBe(plain.argumentsJson);
      total.plain += plain.passes;
      total.drafted += drafted.passes;
    }
    expect(total.drafted).toBeLessThan(total.plain);
  });
});

describe("the prefix cache on disk", () => {
  async function runOnce(prefixCache: string, source = TEST_GGUF) {
    const model = await LlamaModel.load(source, {
      threads: 1,
      gpu: false,
      contextSize: CONTEXT_SIZE,
      prefixCache,
    });
    const tokens = story(model, "rabbit", " The sun is out.");
    const { text, cost } = await answer(model, tokens);
    await model.predict(tokens, { count: 1, functionPrefix: () => tokens });
    await model.dispose();
    expect(text).toBe(" rabbit");
    return cost === tokens.length ? "all" : cost;
  }

  it("spares a second run the prefill, and is rebuilt when damaged", async () => {
    const folder = temporaryFolder();
    expect([await runOnce(folder), await runOnce(folder)]).toEqual(["all", 1]);
    const [name, ...others] = readdirSync(folder);
    expect(others).toEqual([]);
    writeFileSync(join(folder, name), readFileSync(join(folder, name)).fill(0xff, 1000, 2000));
    expect([await runOnce(folder), await runOnce(folder)]).toEqual(["all", 1]);
  });

  it("is not used once the model's file has changed", async () => {
    const folder = temporaryFolder();
    const source = join(folder, "model.gguf");
    copyFileSync(TEST_GGUF, source);
    await runOnce(folder, source);
    utimesSync(source, 1, 1);
    expect(await runOnce(folder, source)).toBe("all");
  });

  it("is passed over where it cannot be written", async () => {
    expect(await runOnce(join(temporaryFolder({ file: "" }), "file", "cache"))).toBe("all");
  });
});
