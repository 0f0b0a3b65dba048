import { SurecallError } from "../core/errors.ts";

/**
 * No usable result fits within `maxTokens`, `maxLength` or the context.
 * @example
 * if (error instanceof BudgetTooSmallError) console.error(`Raise ${error.limit}.`);
 */
export class BudgetTooSmallError extends SurecallError {
  override name = "BudgetTooSmallError";

  constructor(
    message: string,
    /** The limit to raise. For `contextSize`, a shorter prompt helps too. */
    readonly limit: "maxTokens" | "maxLength" | "contextSize",
  ) {
    super(message);
  }
}

/**
 * No token can come next: a callback accepts none, or the vocabulary cannot spell what is required.
 * @example
 * await constrainer.generate("A PIN: ", () => [false, false]); // throws DeadEndError
 */
export class DeadEndError extends SurecallError {
  override name = "DeadEndError";
}

/** What cut a result that had no budget: the context was full, or the model only repeated itself. */
export type CutCause = "contextSize" | "repetition";

const CUT_ADVICE: Readonly<Record<CutCause | "budget", string>> = {
  budget: "the budget ran out. Raise maxTokens or maxLength, within the model's context",
  contextSize: "the model's context is full. Shorten the prompt, or load the model with a larger contextSize",
  repetition: "the model only repeated itself. If the repetition is meant, set maxTokens",
};

/**
 * A result was cut, and as a bare value it would have looked whole.
 * @example
 * if (error instanceof TruncatedOutputError) console.log(error.cutBy, error.partial);
 */
export class TruncatedOutputError extends BudgetTooSmallError {
  override name = "TruncatedOutputError";

  constructor(
    /** `"budget"` is the caller's own `maxTokens` or `maxLength`. */
    readonly cutBy: CutCause | "budget",
    /** The result as far as it got, closed so that it is valid. Its last value may be cut short. */
    readonly partial: unknown,
  ) {
    super(`The answer was cut short: ${CUT_ADVICE[cutBy]}.`, cutBy === "contextSize" ? cutBy : "maxTokens");
  }
}
