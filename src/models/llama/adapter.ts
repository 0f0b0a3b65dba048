import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { reasonOf } from "../../core/errors.ts";
import { ModelLoadError, ModelNotFoundError } from "../errors.ts";
import { checkGgufBounds } from "./gguf-bounds.ts";

/** The absolute path of a LoRA adapter. It is checked before the model, which may be a download. */
export function findAdapter(lora: string): string {
  const path = resolve(lora);
  if (!existsSync(path)) throw new ModelNotFoundError(`There is no adapter at ${path}.`);
  if (statSync(path).isDirectory() || /\.safetensors$/i.test(path)) {
    throw adapterError(path, "it must be a GGUF file. llama.cpp's convert_lora_to_gguf.py converts PEFT's.");
  }
  try {
    checkGgufBounds(path);
  } catch (cause) {
    throw adapterError(path, reasonOf(cause), cause);
  }
  return path;
}

function adapterError(path: string, reason: string, cause?: unknown): ModelLoadError {
  return new ModelLoadError(`Could not load the adapter ${path}: ${reason}`, { cause });
}
