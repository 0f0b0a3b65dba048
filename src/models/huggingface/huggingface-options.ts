import type { LoadOptions } from "../load-options.ts";

/** A transformers.js `PreTrainedModel`. Given by shape, so that these types do not need that package. */
export interface LoadedModel {
  readonly config: object;
  forward(inputs: never): Promise<unknown>;
}

/** A transformers.js `PreTrainedTokenizer`. */
export interface LoadedTokenizer {
  encode(text: string): number[];
}

export interface HuggingfaceOptions extends LoadOptions {
  /** A name, a folder or a loaded tokenizer. Default: the model's own. Required with a loaded model. */
  readonly tokenizer?: string | LoadedTokenizer | undefined;
  /**
   * On Node, such as `"cpu"` or `"cuda"`. In a browser, `"wasm"` or `"webgpu"`. Default: CUDA on Linux or WebGPU in a
   * browser if there is such a GPU, or else the CPU.
   */
  readonly device?: string | undefined;
  /** Which weights to load, such as `"fp16"`, `"q8"` or `"q4"`. Default: `"fp32"`, but `"q8"` on WASM. */
  readonly dtype?: string | undefined;
  /** The name of the graph's file in `onnx/`, without the dtype suffix and `.onnx`. Default: `"model"`. */
  readonly modelFileName?: string | undefined;
}
