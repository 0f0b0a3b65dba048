import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { EvalCase } from "../../../src/eval/eval-case.ts";
import type { FunctionDefinition } from "../../../src/generator/functions.ts";
import { Generator } from "../../../src/generator/generator.ts";
import { LlamaModel } from "../../../src/models/llama/llama-model.ts";
import { type Benchmark, mean } from "../measurement.ts";
import { timed } from "./stopwatch.ts";
import { GGUF, MAX_TOKENS, readCalls } from "./workload.ts";

const FUNCTIONS = 20;
const ROUNDS = 2;

/** Each round has functions of its own and a newly loaded model. Every call answers another request. */
export const measurePrefix: Benchmark = async ({ data, scale, threads }) => {
  const rounds = Math.ceil(ROUNDS * scale);
  // A system message would come before the functions, and so change the prefix.
  const sample = await readCalls(
    data,
    3 * FUNCTIONS * rounds,
    ({ functions, messages }) => functions.length === 1 && messages.length === 1,
  );
  const cases = [...new Map(sample.map((each) => [each.functions[0].name, each])).values()];
  const prefixCache = await mkdtemp(join(tmpdir(), "surecall-bench-"));
  const times: Record<"first" | "second" | "alternating" | "saved", number[]> = {
    first: [],
    second: [],
    alternating: [],
    saved: [],
  };
  const promptLengths: number[] = [];
  try {
    for (let round = 0; round < rounds; round++) {
      const [other, ...own] = cases.splice(0, FUNCTIONS + 1);
      const functions: readonly FunctionDefinition[] = own.map(({ functions }) => functions[0]);
      const load = (): Promise<LlamaModel> => LlamaModel.load(GGUF, { threads, gpu: false, prefixCache });
      const time = async (generator: Generator, { messages }: EvalCase): Promise<number> => {
        const { result, milliseconds } = await timed(() =>
          generator.generate(messages, { maxTokens: MAX_TOKENS, coerce: true }),
        );
        promptLengths.push(result.usage.promptTokens);
        return milliseconds;
      };

      const model = await load();
      const generator = new Generator(functions, model);
      times.first.push(await time(generator, own[0]));
      times.second.push(await time(generator, own[1]));
      await new Generator(other.functions, model).generate(other.messages, {
        maxTokens: MAX_TOKENS,
        coerce: true,
      });
      times.alternating.push(await time(generator, own[2]));
      await model.dispose();

      const reloaded = await load();
      times.saved.push(await time(new Generator(functions, reloaded), own[3]));
      await reloaded.dispose();
    }
  } finally {
    await rm(prefixCache, { recursive: true });
  }
  const first = { peer: "the first call", theirs: mean(times.first), unit: "ms" };
  return {
    comparisons: [
      { ...first, work: `Second call with ${FUNCTIONS} functions`, ours: mean(times.second) },
      { ...first, work: "The same, after another generator's call", ours: mean(times.alternating) },
      { ...first, work: "The same, from the cache on disk", ours: mean(times.saved) },
    ],
    readings: [],
    notes: [
      `Second call: ${rounds} × ${FUNCTIONS} BFCL functions on GGUF, with prompts of ${mean(promptLengths).toFixed(0)} tokens on average.`,
    ],
  };
};
