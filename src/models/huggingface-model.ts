import type { HuggingfaceOptions, LoadedModel } from "./huggingface/huggingface-options.ts";
import { loadHuggingface } from "./huggingface/load-huggingface.ts";
import { LOAD_RULES } from "./load-rules.ts";
import { checkOptions } from "./option-rules.ts";
import { RuntimeModel } from "./runtime-model.ts";

export type { HuggingfaceOptions, LoadedModel };

/** An ONNX model, run by transformers.js on Node or in a browser. */
export class HuggingfaceModel extends RuntimeModel {
  /** `source` is `owner/repo`, a folder, or a loaded model, which stays the caller's to dispose. */
  static async load(
    source: string | LoadedModel,
    options: HuggingfaceOptions = {},
  ): Promise<HuggingfaceModel> {
    checkOptions(options, LOAD_RULES);
    return new HuggingfaceModel(await loadHuggingface(source, options));
  }
}
