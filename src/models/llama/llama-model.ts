import { platform } from "#platform";
import { InvalidArgumentError } from "../../core/errors.ts";
import { checkOptions } from "../../core/option-rules.ts";
import { LOAD_RULES } from "../load-rules.ts";
import type { Sequence } from "../model.ts";
import { type BatchingParts, type BatchingSession, RuntimeModel } from "../runtime-model.ts";
import type { LlamaOptions } from "./llama-options.ts";

export type { LlamaOptions };

/**
 * A GGUF model, run by llama.cpp. Node only.
 * @example
 * const model = await LlamaModel.load("model.gguf");
 * const generator = new Generator(tools, model);
 */
export class LlamaModel extends RuntimeModel {
  readonly #session: BatchingSession;

  protected constructor(parts: BatchingParts) {
    super(parts);
    this.#session = parts.session;
  }

  /**
   * `source` is a path, a trained folder, a URL, `hf:owner/repo:Q8_0`, `hf:owner/repo/file.gguf`, `ollama:NAME:TAG` or `lmstudio:NAME`.
   * @example
   * const model = await LlamaModel.load("ollama:qwen3:1.7b", { contextSize: 4096 });
   */
  static async load(source: string, options: LlamaOptions = {}): Promise<LlamaModel> {
    if (typeof source !== "string" || source === "") {
      throw new InvalidArgumentError(
        "The model must be the path of a .gguf file or a trained folder, a URL, hf:owner/repo:QUANT, ollama:NAME:TAG or lmstudio:NAME.",
      );
    }
    checkOptions(options, LOAD_RULES);
    return new LlamaModel(await platform.loadLlama(source, options));
  }

  get parallel(): number {
    return this.#session.parallel;
  }

  /** How many forward passes have run so far. Concurrent generations share them. */
  get passes(): number {
    return this.#session.passes;
  }

  openSequence(): Sequence {
    return this.#session.openSequence();
  }
}
