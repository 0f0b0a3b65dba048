import { SurecallError } from "../core/errors.ts";

/**
 * No model exists at the given path or name, or it is not cached and the hub cannot be reached.
 * @example
 * await loadModel("./missing.gguf"); // throws ModelNotFoundError
 */
export class ModelNotFoundError extends SurecallError {
  override name = "ModelNotFoundError";
}

/**
 * The model's files are there, but they are corrupt or the runtime cannot run them as asked.
 * @example
 * if (error instanceof ModelLoadError) console.error(error.message, error.cause);
 */
export class ModelLoadError extends SurecallError {
  override name = "ModelLoadError";
}

/**
 * The model gave logits that are not finite, so nothing that it would write can be trusted.
 * @example
 * if (error instanceof ModelOutputError) model = await loadModel("./my-model", { dtype: "fp32" });
 */
export class ModelOutputError extends SurecallError {
  override name = "ModelOutputError";

  constructor(logit: unknown) {
    super(
      `The model gave a logit that is not finite: ${logit}. ` +
        "Its weights may be damaged, or its numbers overflow at this precision.",
    );
  }
}

/**
 * The runtime failed while it computed, as when a GPU runs out of memory. The request can be tried again.
 * @example
 * if (error instanceof ModelRunError) await generator.generate("Will it rain in Oslo?"); // a second try
 */
export class ModelRunError extends SurecallError {
  override name = "ModelRunError";
}

/**
 * The optional package that runs this kind of model cannot be imported.
 * @example
 * if (error instanceof RuntimeNotInstalledError) console.error(error.message);
 */
export class RuntimeNotInstalledError extends SurecallError {
  override name = "RuntimeNotInstalledError";
}

/**
 * More tokens were given than the model's context holds. Nothing is ever cut to make them fit.
 * @example
 * if (error instanceof ContextOverflowError) console.error(error.tokenCount, error.contextSize);
 */
export class ContextOverflowError extends SurecallError {
  override name = "ContextOverflowError";
  /** How many of the tokens the functions take. Undefined where the prompt has none. */
  readonly functionTokens: number | undefined;

  constructor(
    /** Estimated from samples where the prompt is too long to be worth tokenizing. */
    readonly tokenCount: number,
    readonly contextSize: number,
    readonly isEstimate = false,
    functions?: { readonly count: number; readonly tokens: number },
  ) {
    super(
      `The prompt has ${isEstimate ? "about" : "at least"} ${tokenCount} tokens, ` +
        `but the model's context holds ${contextSize}, for the prompt and the reply together. ` +
        (functions
          ? `${functionAdvice(functions.count, `${isEstimate ? "about " : ""}${functions.tokens}`)} `
          : "") +
        "Shorten the prompt, or load the model with a larger contextSize.",
    );
    this.functionTokens = functions?.tokens;
  }
}

function functionAdvice(count: number, tokens: string): string {
  return count === 1
    ? `The function takes ${tokens} tokens.`
    : `The ${count} functions take ${tokens} tokens: the option shortlist (--shortlist) offers fewer.`;
}

/**
 * The model was used after `dispose()`.
 * @example
 * if (error instanceof ModelDisposedError) model = await loadModel("model.gguf");
 */
export class ModelDisposedError extends SurecallError {
  override name = "ModelDisposedError";
}
