import { resolve } from "node:path";
import {
  AutoModelForCausalLM,
  AutoTokenizer,
  DynamicCache,
  type PreTrainedModel,
  type PreTrainedTokenizer,
  Tensor,
} from "@huggingface/transformers";
import { StructuredOutputProcessor } from "@huggingface/transformers-structured-output";
import type { EvalCase } from "../../../src/eval/eval-case.ts";
import { HuggingfaceModel } from "../../../src/models/huggingface/huggingface-model.ts";
import { cacheOf } from "../../../src/models/huggingface/kv-cache.ts";
import type { Benchmark } from "../measurement.ts";
import { timed } from "./stopwatch.ts";
import { compareMeans, describePairs, type Pair, type Run, timeOwnCall } from "./whole-calls.ts";
import { CallPrompt, callSchemas, MAX_TOKENS, ONNX, readCalls } from "./workload.ts";

const CASES = 12;

export const measureOnnx: Benchmark = async ({ data, scale, threads }) => {
  const tokenizer = await AutoTokenizer.from_pretrained(resolve(ONNX));
  const weights = await AutoModelForCausalLM.from_pretrained(resolve(ONNX), {
    device: "cpu",
    dtype: "fp32",
    session_options: { intraOpNumThreads: threads },
  });
  const model = await HuggingfaceModel.load(weights, { tokenizer });

  // The peer masks nothing inside an `anyOf`, and so writes itself into dead ends where it has a choice of functions.
  const cases = await readCalls(data, CASES * scale, ({ functions }) => functions.length === 1);
  const calls: Pair[] = [];
  for (const evalCase of cases) {
    const prompt = new CallPrompt(model, evalCase);
    const theirs = await timeStructuredOutput(weights, tokenizer, evalCase, prompt).catch((error) => {
      console.error(`${evalCase.id} is left out, because the peer failed: ${error.message}`);
      return undefined;
    });
    const ours = theirs && (await timeOwnCall(model, evalCase, prompt));
    if (ours) calls.push([ours, theirs]);
  }
  await weights.dispose();
  return {
    comparisons: [
      compareMeans(calls, {
        work: "A whole call, ONNX",
        peer: "transformers.js structured output",
      }),
    ],
    readings: [],
    notes: [`A whole call, ONNX: ${describePairs(calls, cases.length)}.`],
  };
};

/** transformers.js keeps no prompt between calls, so the functions' cache is handed to it. */
async function timeStructuredOutput(
  model: PreTrainedModel,
  tokenizer: PreTrainedTokenizer,
  evalCase: EvalCase,
  prompt: CallPrompt,
): Promise<Run | undefined> {
  // Fixed separators keep it from spending tokens on white space.
  const separators = { item_separator: ", ", key_separator: ": ", whitespace_flexible: false };
  const json_schema = { ...callSchemas(evalCase)[0], "x-guidance": separators };
  const processor = new StructuredOutputProcessor(tokenizer, { type: "json_schema", json_schema });
  const outputs = await model.forward({
    ...inputsOf(prompt.cached),
    num_logits_to_keep: new Tensor("int64", [1n], []),
  });
  const { result, milliseconds } = await timed(() =>
    model.generate({
      ...inputsOf(prompt.tokens),
      past_key_values: new DynamicCache(cacheOf(outputs)),
      logits_processor: processor,
      max_new_tokens: MAX_TOKENS,
      do_sample: false,
    }),
  );
  const written = (result as Tensor).dims[1] - prompt.tokens.length;
  // The last token is the end token.
  return written < MAX_TOKENS ? { milliseconds, tokens: written - 1 } : undefined;
}

function inputsOf(tokens: readonly number[]): { input_ids: Tensor; attention_mask: Tensor } {
  const dims = [1, tokens.length];
  return {
    input_ids: new Tensor("int64", BigInt64Array.from(tokens, BigInt), dims),
    attention_mask: new Tensor("int64", new BigInt64Array(tokens.length).fill(1n), dims),
  };
}
