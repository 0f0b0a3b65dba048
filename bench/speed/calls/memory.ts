import { setImmediate, setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import type { JsonSchema } from "../../../src/core/json-schema.ts";
import type { FunctionDefinition } from "../../../src/generator/functions.ts";
import { Generator } from "../../../src/generator/generator.ts";
import { HuggingfaceModel } from "../../../src/models/huggingface/huggingface-model.ts";
import { LlamaModel } from "../../../src/models/llama/llama-model.ts";
import type { Model } from "../../../src/models/model.ts";
import type { TextPrompter } from "../../../src/prompters/prompter.ts";
import type { Benchmark, Reading } from "../measurement.ts";
import { GGUF, ONNX } from "./workload.ts";

const CALLS = 2000;
const CLIENTS = 16;
/** The bounded caches fill during this share of the calls. Growth is counted from there. */
const SETTLING = 0.25;
/** Reading the functions takes most of a call's time, so only one call in this many has the real prompt. */
const FULL_PROMPT_EVERY = 50;

/** transformers.js goes on reading the weights after a load, one chunk for each turn of the event loop. */
const IDLE_AFTER_LOAD_MS = 10_000;

const BRIEF_PROMPTER: TextPrompter = { prompt: (input) => `${input} As JSON: ` };

export const measureMemory: Benchmark = async ({ scale, threads }) => {
  const calls = Math.ceil(CALLS * scale);
  const readings = [
    ...(await growth("GGUF", await LlamaModel.load(GGUF, { threads, gpu: false }), calls)),
    ...(await growth("ONNX", await HuggingfaceModel.load(ONNX, { threads, device: "cpu" }), calls)),
  ];
  return {
    comparisons: [],
    readings,
    notes: [
      `Memory: ${calls} calls from ${CLIENTS} clients on each runtime, each with a new generator and a schema not seen before. Growth is counted from call ${Math.floor(calls * SETTLING)}.`,
    ],
  };
};

async function growth(runtime: string, model: Model, calls: number): Promise<Reading[]> {
  await setTimeout(IDLE_AFTER_LOAD_MS);
  const call = async (index: number): Promise<void> => {
    const prompter = index % FULL_PROMPT_EVERY === 0 ? undefined : BRIEF_PROMPTER;
    await new Generator([functionOf(index)], model, { prompter }).generate("Pick a value.", {
      maxTokens: 48,
      coerce: true,
    });
  };
  const indexes = Array.from({ length: calls }, (_, index) => index);
  await pLimit(CLIENTS).map(indexes.slice(0, calls * SETTLING), call);
  const before = await megabytes();
  await pLimit(CLIENTS).map(indexes.slice(calls * SETTLING), call);
  const after = await megabytes();
  await model.dispose?.();
  return [
    {
      work: `Growth of the heap over ${calls} calls, ${runtime}`,
      value: after.heap - before.heap,
      unit: "MB",
    },
    {
      work: `Growth of the process over ${calls} calls, ${runtime}`,
      value: after.resident - before.resident,
      unit: "MB",
    },
  ];
}

function functionOf(index: number): FunctionDefinition {
  const values: JsonSchema[] = [
    { type: "integer", minimum: index, maximum: index + 5 },
    { enum: [`a${index}`, `b${index}`] },
    { type: "string", pattern: `^[a-f]{1,2}${index}$` },
    { type: "string", maxLength: 1 + (index % 7) },
  ];
  const key = `key${index}`;
  return {
    name: `set_${index}`,
    description: `Sets value ${index}. ${"It is stored for later. ".repeat(12)}`,
    parameters: {
      type: "object",
      properties: { [key]: values[(index + (index >> 2)) % values.length] },
      required: [key],
    },
  };
}

async function megabytes(): Promise<{ heap: number; resident: number }> {
  // Native buffers are released by finalizers, which run after a collection.
  for (let round = 0; round < 3; round++) {
    gc?.();
    await setImmediate();
  }
  const { heapUsed, rss } = process.memoryUsage();
  return { heap: heapUsed / 1e6, resident: rss / 1e6 };
}
