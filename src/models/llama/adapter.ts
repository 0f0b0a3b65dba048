// llama.cpp refuses most adapters that do not fit a model. It takes a few, and then ends the process in the first pass.

import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type * as LlamaCpp from "node-llama-cpp";
import { reasonOf } from "../../core/errors.ts";
import { ModelLoadError, ModelNotFoundError } from "../errors.ts";
import { checkGgufBounds } from "./gguf-bounds.ts";

type Tensors = ReadonlyMap<string, LlamaCpp.GgufTensorInfo>;

/** GGUF's numbers for F32, F16, Q8_0 and BF16. */
const TENSOR_TYPES: readonly number[] = [0, 1, 8, 30];
const EMBEDDINGS = "token_embd.weight";
const FACTOR = /\.lora_[ab]$/;

/** The absolute path of a LoRA adapter. It is checked before the model, which may be a download. */
export function findAdapter(lora: string): string {
  const path = resolve(lora);
  if (!existsSync(path)) throw new ModelNotFoundError(`There is no adapter at ${path}.`);
  if (statSync(path).isDirectory() || /\.(safetensors|json)$/i.test(path)) {
    throw adapterError(path, "it must be a GGUF file. llama.cpp's convert_lora_to_gguf.py converts PEFT's.");
  }
  try {
    checkGgufBounds(path);
  } catch (cause) {
    throw adapterError(path, reasonOf(cause), cause);
  }
  return path;
}

/** Throws unless it is safe to give the adapter to llama.cpp. */
export async function checkAdapter(
  runtime: typeof LlamaCpp,
  path: string,
  model: LlamaCpp.GgufFileInfo,
): Promise<void> {
  const options = { sourceType: "filesystem", spliceSplitFiles: false, logWarnings: false } as const;
  const adapter = await runtime.readGgufFileInfo(path, options).catch((cause) => {
    throw adapterError(path, `it is damaged (${reasonOf(cause)}).`, cause);
  });
  const fault = faultOf(adapter, model);
  if (fault) throw adapterError(path, fault);
}

export function adapterError(path: string, reason: string, cause?: unknown): ModelLoadError {
  return new ModelLoadError(`Could not load the adapter ${path}: ${reason}`, { cause });
}

function faultOf(adapter: LlamaCpp.GgufFileInfo, model: LlamaCpp.GgufFileInfo): string | undefined {
  const { type, architecture } = Object(adapter.metadata.general);
  const wanted = model.metadata.general.architecture;
  if (type !== "adapter") return "it is no LoRA adapter.";
  if (architecture !== wanted)
    return `it is for the architecture ${architecture}, and the model is ${wanted}.`;

  const [own, base] = [tensorsOf(adapter), tensorsOf(model)];
  const factors = [...own.values()].filter(({ name }) => FACTOR.test(name));
  if (factors.length === 0) return "it holds no weights.";
  for (const { name, ggmlType, dimensions } of factors) {
    const target = base.get(name.replace(FACTOR, ""));
    if (!TENSOR_TYPES.includes(ggmlType)) return `its tensor ${name} is not F32, F16, BF16 or Q8_0.`;
    // llama.cpp compares only the first two dimensions. The third counts experts.
    if (!target || [2, 3].some((axis) => (dimensions[axis] ?? 1) !== (target.dimensions[axis] ?? 1))) {
      return `its tensor ${name} fits none of the model's. It was trained for another model.`;
    }
  }
  return faultOfEmbeddings(own, base);
}

function faultOfEmbeddings(own: Tensors, base: Tensors): string | undefined {
  const [a, b] = ["a", "b"].map((factor) => own.get(`${EMBEDDINGS}.lora_${factor}`));
  if (!a || !b) return undefined;
  if (a.dimensions[0] !== b.dimensions[0]) return `its two tensors for ${EMBEDDINGS} differ in rank.`;
  if (base.has("output.weight")) return undefined;
  return "it changes embeddings that the model also uses as its output, which llama.cpp cannot run. Merge it into the model.";
}

function tensorsOf({ fullTensorInfo = [] }: LlamaCpp.GgufFileInfo): Tensors {
  return new Map(fullTensorInfo.map((tensor) => [tensor.name, tensor]));
}
