import { either, integerFrom, ofType, oneOf, type Rules, SIGNAL } from "../core/option-rules.ts";
import type { HuggingfaceOptions } from "./huggingface/huggingface-options.ts";
import type { LlamaOptions } from "./llama/llama-options.ts";

/** llama.cpp's own limit. */
const MAX_SEQUENCES = 256;

const DTYPES = "auto fp32 fp16 q8 int8 uint8 q4 bnb4 q4f16 q2 q2f16 q1 q1f16".split(" ");

/** Each runtime ignores the other's options, so that one object can configure both. */
export const LOAD_RULES: Rules<LlamaOptions & HuggingfaceOptions> = {
  contextSize: integerFrom(1),
  threads: integerFrom(1),
  onProgress: ofType("function"),
  gpu: oneOf("auto", "cuda", "metal", "vulkan", false),
  gpuLayers: either(integerFrom(0), oneOf("auto", "max")),
  parallel: [
    `an integer from 1 to ${MAX_SEQUENCES}`,
    (value) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_SEQUENCES,
  ],
  memoryShare: [
    "a number above 0, and at most 1",
    (value) => typeof value === "number" && value > 0 && value <= 1,
  ],
  lora: ["a file's path", (value) => typeof value === "string" && value !== ""],
  cacheDir: ofType("string"),
  prefixCache: ["a folder's path", (value) => typeof value === "string" && value !== ""],
  onWarning: ofType("function"),
  signal: SIGNAL,
  tokenizer: [
    "a name, a folder or a loaded transformers.js tokenizer",
    (value) => typeof value === "string" || "_tokenizerJSON" in Object(value),
  ],
  device: ofType("string"),
  // transformers.js would silently load the default weights for an unknown dtype.
  dtype: oneOf(...DTYPES),
  modelFileName: ofType("string"),
};
