import { platform } from "#platform";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions, oneOf, type Rules } from "../core/option-rules.ts";
import { HuggingfaceModel, type HuggingfaceOptions } from "./huggingface/huggingface-model.ts";
import { LlamaModel, type LlamaOptions } from "./llama/llama-model.ts";
import { LOAD_RULES } from "./load-rules.ts";
import { parseStoreSource } from "./local/store-source.ts";
import type { Model } from "./model.ts";

export type Runtime = "llama" | "onnx";

/** The options of both runtimes. Each runtime ignores those of the other, but ONNX refuses `lora`. */
export interface LoadModelOptions extends LlamaOptions, HuggingfaceOptions {
  /** Default: llama.cpp for a file, a trained folder, a URL, `hf:…`, `ollama:…` or `lmstudio:…`, and ONNX for another folder or `owner/repo`. */
  readonly runtime?: Runtime | undefined;
}

const MODEL_CLASSES = { llama: LlamaModel, onnx: HuggingfaceModel };

const LOAD_MODEL_RULES: Rules<LoadModelOptions> = { ...LOAD_RULES, runtime: oneOf("llama", "onnx") };

/**
 * Loads a model with the runtime that its source calls for. The caller disposes of it.
 * @example
 * const model = await loadModel("model.gguf", { contextSize: 4096 });
 * await model.dispose();
 */
export async function loadModel(
  source: string,
  options: LoadModelOptions = {},
): Promise<LlamaModel | HuggingfaceModel> {
  if (typeof source !== "string") {
    throw new InvalidArgumentError("The source must be a string: a path, a URL or a name on the hub.");
  }
  checkOptions(options, LOAD_MODEL_RULES);
  const { runtime = runtimeOf(source), ...rest } = options;
  return MODEL_CLASSES[runtime].load(source, rest);
}

/** An ONNX model is any other folder than a trained one, or a bare hub name. Any single file goes to llama.cpp, whatever its name. */
export function runtimeOf(source: string): Runtime {
  if (/^(hf|https?):/i.test(source) || parseStoreSource(source) || platform.isTrainedFolder(source))
    return "llama";
  const isFile = platform.isFile(source) ?? /\.gguf$/i.test(source);
  return isFile ? "llama" : "onnx";
}

const shared = new Map<string, Promise<Model>>();

/** Loads each source once, and keeps it for the life of the process. A failed load is tried again. */
export async function loadSharedModel(source: string): Promise<Model> {
  const loading = shared.get(source) ?? MODEL_CLASSES[runtimeOf(source)].load(source);
  shared.set(source, loading);
  try {
    return await loading;
  } catch (error) {
    shared.delete(source);
    throw error;
  }
}
