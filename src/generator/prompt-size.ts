import type { Input } from "../core/messages.ts";
import { estimatePromptTokens, tokenizePrompt } from "../engine/prompt-tokens.ts";
import { ContextOverflowError } from "../models/errors.ts";
import type { FunctionSet } from "./function-set.ts";

/** For a prompt that is only measured. */
export const PLAIN_REPLY = { toolChoice: "auto", parallel: true, think: false } as const;

/** A count of tokens, or the estimate where the prompt is too far past the context to be counted. */
export function countOrEstimate(count: () => number): number {
  try {
    return count();
  } catch (error) {
    if (error instanceof ContextOverflowError) return error.tokenCount;
    throw error;
  }
}

/** Adds to an overflow how many of the tokens the functions take. Any other error comes back as it is. */
export function withFunctionTokens(error: unknown, offered: FunctionSet): unknown {
  const { model } = offered.compiler;
  const count = offered.schemas.size;
  if (!(error instanceof ContextOverflowError) || count === 0) return error;
  const input: Input = [{ role: "user", content: "?" }];
  const sizeWith = (set: FunctionSet): number => {
    const prompt = set.prompt(input, undefined, PLAIN_REPLY);
    return error.isEstimate
      ? estimatePromptTokens(model, prompt)
      : countOrEstimate(() => tokenizePrompt(model, prompt).length);
  };
  try {
    const tokens = Math.min(sizeWith(offered) - sizeWith(offered.only([])), error.tokenCount);
    return new ContextOverflowError(error.tokenCount, error.contextSize, error.isEstimate, { count, tokens });
  } catch {
    // A user's prompter may refuse these made-up requests, and that must not hide the overflow.
    return error;
  }
}
