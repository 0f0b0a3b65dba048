import type { LoadOptions } from "../load-options.ts";

export interface LlamaOptions extends LoadOptions {
  /** Default: `"auto"`, the best GPU that llama.cpp finds, or else the CPU. `false` skips the search. */
  readonly gpu?: "auto" | "cuda" | "metal" | "vulkan" | false | undefined;
  /** How many layers go to the GPU. Default: `"auto"`, as many as fit beside the context, or `parallel` contexts. */
  readonly gpuLayers?: "auto" | "max" | number | undefined;
  /**
   * How many generations run at once, up to 256. Each reserves memory for a whole context. Default: up to 16 on a
   * CPU and 32 on a GPU, as free memory allows, and that memory is taken only once generations overlap.
   */
  readonly parallel?: number | undefined;
  /** The part of the free memory that the default of `parallel` counts on: 0.5 for each of two models. Default: 1. */
  readonly memoryShare?: number | undefined;
  /** The path of a LoRA adapter in GGUF, which was trained for this model. */
  readonly lora?: string | undefined;
  /** Where downloads are kept. Default: `~/.node-llama-cpp/models`. */
  readonly cacheDir?: string | undefined;
  /**
   * A folder where `dispose()` saves the KV cache of the functions, so that a later run skips their prefill.
   * Default: none. It takes up to 2 GiB, and never holds a message or a reply.
   */
  readonly prefixCache?: string | undefined;
  /** Told when there is no memory for more generations at once. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
  /** Stops the download or the loading. */
  readonly signal?: AbortSignal | undefined;
}
