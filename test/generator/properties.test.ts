import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  BudgetTooSmallError,
  type Call,
  Constrainer,
  ContextOverflowError,
  Generator,
  RegexConstraint,
} from "../../src/index.ts";
import { randomModel } from "../support/fake-models.ts";
import { TOKENIZER_NAMES } from "../support/vocabularies.ts";
import { collect, NOTE, WEATHER } from "./fixtures.ts";

const ORDER = {
  type: "object",
  properties: {
    id: { type: "string", pattern: "^[A-Z]{2}-\\d{3}$" },
    items: {
      type: "array",
      minItems: 1,
      maxItems: 3,
      items: {
        type: "object",
        properties: {
          price: { type: "number", minimum: 0.5, maximum: 99 },
          tag: { enum: ["é", "🦜", null] },
        },
        required: ["price", "tag"],
      },
    },
    memo: { anyOf: [{ type: "string", minLength: 4 }, { type: "integer" }] },
  },
  required: ["id", "items"],
};
const FUNCTIONS = [
  WEATHER,
  NOTE,
  { name: "get", parameters: { type: "object", maxProperties: 0 } },
  { name: "get_all", parameters: ORDER },
];

// An Ajv of the test's own, so that the library does not mark its own work.
const ajv = new Ajv2020({ strict: false });
const validators = new Map(FUNCTIONS.map(({ name, parameters }) => [name, ajv.compile(parameters)]));

function expectValid(call: Call<string, unknown>) {
  expect(validators.get(call.name)?.(JSON.parse(call.argumentsJson)), call.argumentsJson).toBe(true);
  expect(call.arguments).toEqual(JSON.parse(call.argumentsJson));
  expect(call.id).toMatch(/^[A-Za-z0-9]{9}$/);
  expect(Object.keys(call.confidence.arguments)).toEqual(Object.keys(call.arguments as object));
  for (const probability of [call.confidence.name, ...Object.values(call.confidence.arguments)]) {
    expect(probability).toBeGreaterThanOrEqual(0);
    expect(probability).toBeLessThanOrEqual(1);
  }
}

/** Undefined where the request was refused as too small. */
async function unlessRefused<T>(result: Promise<T>): Promise<T | undefined> {
  return result.catch((error) => {
    if (error instanceof BudgetTooSmallError || error instanceof ContextOverflowError) return undefined;
    throw error;
  });
}

const seeds = fc.integer({ min: 0, max: 2 ** 30 });
const temperatures = fc.constantFrom(0, 0.7, 5);
const runs = (numRuns: number) => ({ seed: 1, numRuns, endOnFailure: true });

describe.each(TOKENIZER_NAMES)("a random model with the %s vocabulary", (family) => {
  test("every call validates at every budget, and `length` marks those that the budget changed", async () => {
    const names = fc.constantFrom(undefined, ...validators.keys());
    const property = fc.asyncProperty(seeds, temperatures, names, async (seed, temperature, functionCall) => {
      const model = randomModel(family, seed);
      const generator = new Generator(FUNCTIONS, model, { keyOrder: seed % 2 ? "any" : "schema" });
      const options = { seed, temperature, functionCall };
      const roomy = await generator.generate("Go", { ...options, maxTokens: 80 });
      let fitted = false;
      for (let maxTokens = 0; maxTokens <= 36; maxTokens++) {
        model.passes.length = 0;
        const call = await unlessRefused(generator.generate("Go", { ...options, maxTokens }));
        if (!call) {
          expect(fitted).toBe(false);
          expect(model.passes).toEqual([]);
          continue;
        }
        fitted = true;
        expectValid(call);
        expect(call.usage.completionTokens).toBeLessThanOrEqual(maxTokens);
        if (call.finishReason === "stop")
          expect(call.name + call.argumentsJson).toBe(roomy.name + roomy.argumentsJson);
      }
      expect(fitted).toBe(true);
    });
    await fc.assert(property, runs(3));
  });

  test("calls keep within maxLength and the context", async () => {
    const { usage } = await new Generator(FUNCTIONS, randomModel(family, 0)).generate("Go", {
      maxTokens: 40,
    });
    const sizes = fc.integer({ min: 2, max: 60 });
    const property = fc.asyncProperty(seeds, sizes, sizes, async (seed, maxLength, room) => {
      const contextSize = usage.promptTokens + 5 + room;
      const call = await new Generator(FUNCTIONS, randomModel(family, seed, { contextSize })).generate("Go", {
        maxLength,
      });
      expectValid(call);
      expect(call.argumentsJson.length).toBeLessThanOrEqual(maxLength);
      expect(call.usage.promptTokens + call.usage.completionTokens).toBeLessThanOrEqual(contextSize);
    });
    await fc.assert(property, runs(30));
  });

  test("a reply obeys its options, and its deltas add up to it", async () => {
    const options = fc.record(
      {
        seed: seeds,
        temperature: temperatures,
        maxTokens: fc.integer({ min: 0, max: 70 }),
        maxLength: fc.integer({ min: 10, max: 120 }),
        toolChoice: fc.constantFrom("auto", "none", "required", "note", "get"),
        parallel: fc.boolean(),
        think: fc.constantFrom(false, true, 5),
        stop: fc.constantFrom(["STOP"], ['"}', "🦜"]),
        output: fc.constantFrom<object | undefined>(undefined, ORDER, { type: "number" }),
      },
      { requiredKeys: ["seed", "maxTokens", "toolChoice"] },
    );
    const property = fc.asyncProperty(options, async (asked) => {
      const generator = new Generator(FUNCTIONS, randomModel(family, asked.seed));
      const streamed = await unlessRefused(collect(generator.stream("Go", asked as { maxTokens: number })));
      if (!streamed) {
        expect(asked.maxTokens < 50 || asked.maxLength !== undefined).toBe(true);
        return;
      }
      const { sums, reply, events } = streamed;
      const { message, calls } = reply;

      expect(sums.text).toBe(message.content ?? "");
      expect(sums.reasoning).toBe(message.reasoning_content ?? "");
      expect(sums.calls).toEqual(calls.map(({ id, name, argumentsJson }) => ({ id, name, argumentsJson })));
      for (const event of events) if ("delta" in event) expect(event.delta).toMatch(/^\P{Surrogate}+$/u);

      calls.forEach(expectValid);
      const { toolChoice } = asked;
      if (toolChoice === "none") expect(calls).toEqual([]);
      else if (toolChoice === "required") expect(calls).not.toEqual([]);
      else if (toolChoice !== "auto") expect(calls.map(({ name }) => name)).toEqual([toolChoice]);
      if (asked.parallel === false) expect(calls.length).toBeLessThanOrEqual(1);
      if (asked.output && calls.length === 0) expect(ajv.validate(asked.output, reply.output)).toBe(true);
      if (!asked.output) for (const stop of asked.stop ?? []) expect(sums.text).not.toContain(stop);
      if (!asked.think) expect(sums.reasoning).toBe("");

      const runnable = calls.filter((call) => call.finishReason === "stop");
      expect((message.tool_calls ?? []).map(({ id }) => id)).toEqual(runnable.map(({ id }) => id));
      expect(reply.usage.completionTokens).toBeLessThanOrEqual(asked.maxTokens);
      const length = calls.reduce((sum, call) => sum + call.argumentsJson.length, sums.text.length);
      expect(length).toBeLessThanOrEqual(asked.maxLength ?? Number.POSITIVE_INFINITY);
    });
    await fc.assert(property, runs(50));
  });

  test("Constrainer meets a pattern and a callback", async () => {
    const pattern = "^(?:[a-z]+|é🦜)-\\d{2,}$";
    const property = fc.asyncProperty(seeds, fc.integer({ min: 5, max: 20 }), async (seed, maxTokens) => {
      const constrainer = new Constrainer(randomModel(family, seed));
      const matched = await constrainer.generate("Code: ", new RegexConstraint(pattern), { maxTokens });
      expect(matched).toMatch(new RegExp(pattern, "u"));
      const digits = await constrainer.generate("PIN: ", (text) => [
        /^\d{0,3}$/.test(text),
        text.length === 3,
      ]);
      expect(digits).toMatch(/^\d{3}$/);
    });
    await fc.assert(property, runs(3));
  });
});
