import { checkOptions } from "../../core/option-rules.ts";
import { LOAD_RULES } from "../load-rules.ts";
import { RuntimeModel } from "../runtime-model.ts";
import type { HuggingfaceOptions, LoadedModel } from "./huggingface-options.ts";
import { loadHuggingface } from "./load-huggingface.ts";

export type { HuggingfaceOptions, LoadedModel };

/**
 * An ONNX model, run by transformers.js on Node or in a browser.
 * @example
 * const model = await HuggingfaceModel.load("./my-model");
 * const generator = new Generator(tools, model);
 */
export class HuggingfaceModel extends RuntimeModel {
  /**
   * `source` is `owner/repo`, a folder, or a loaded model, which stays the caller's to dispose.
   * @example
   * const model = await HuggingfaceModel.load("onnx-community/Qwen3-0.6B-ONNX", { dtype: "q4" });
   */
  static async load(
    source: string | LoadedModel,
    options: HuggingfaceOptions = {},
  ): Promise<HuggingfaceModel> {
    checkOptions(options, LOAD_RULES);
    return new HuggingfaceModel(await loadHuggingface(source, options));
  }
}
