import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { HuggingfaceModel, type HuggingfaceOptions } from "../../src/models/huggingface/huggingface-model.ts";
import { LlamaModel, type LlamaOptions } from "../../src/models/llama/llama-model.ts";

/** Trained to call tools, for tests that judge an answer. It is slow, so keep its prompts few and short. */
export const GRANITE = fileURLToPath(new URL("../../models/granite.gguf", import.meta.url));
/** The 135M model in both runtimes' formats, for tests that need only some answer. */
export const TEST_GGUF = fileURLToPath(new URL("../../models/test.gguf", import.meta.url));
export const TEST_ONNX = fileURLToPath(new URL("../../models/test-onnx", import.meta.url));

/** Flags for a command whose requests are simple: this prompt is a fraction of the default one. */
export const SHORT_PROMPT = ["--prompter", "instruct"];

function required(path: string): string {
  if (!existsSync(path)) throw new Error(`${path} is missing. Run: npm run models`);
  return path;
}

// One thread each, because test files run side by side.
export function loadTestLlama(options: LlamaOptions = {}): Promise<LlamaModel> {
  return LlamaModel.load(required(TEST_GGUF), { threads: 1, gpu: false, ...options });
}

export function loadGranite(): Promise<LlamaModel> {
  return LlamaModel.load(required(GRANITE), { threads: 1, gpu: false });
}

export function loadTestHuggingface(options: HuggingfaceOptions = {}): Promise<HuggingfaceModel> {
  return HuggingfaceModel.load(required(TEST_ONNX), { threads: 1, device: "cpu", ...options });
}

/** For `describe.each`. */
export const TEST_RUNTIMES = [
  { runtime: "llama.cpp", load: loadTestLlama },
  { runtime: "transformers.js", load: loadTestHuggingface },
];
