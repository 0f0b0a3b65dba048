import { InvalidArgumentError } from "../core/errors.ts";

export interface DownloadProgress {
  /** Bytes so far, over all of the model's weights. */
  readonly loaded: number;
  readonly total: number;
}

/** What both runtimes take. */
export interface LoadOptions {
  /**
   * The most tokens that prompt and reply may hold together. Default: 8192, or the model's trained length
   * if that is less. Memory grows in step: about 115 kB a token for Qwen3-1.7B on llama.cpp.
   */
  readonly contextSize?: number | undefined;
  /** Default: the cores that this process may use. More threads than free cores is many times slower. */
  readonly threads?: number | undefined;
  /** Called while weights download. Default: a progress bar on stderr. */
  readonly onProgress?: ((progress: DownloadProgress) => void) | undefined;
}

const DEFAULT_CONTEXT_SIZE = 8192;

export function chooseContextSize(requested: number | undefined, trained = Number.POSITIVE_INFINITY): number {
  if (requested !== undefined && requested > trained) {
    throw new InvalidArgumentError(`contextSize is ${requested}, but the model was trained for ${trained}.`);
  }
  return requested ?? Math.min(DEFAULT_CONTEXT_SIZE, trained);
}
