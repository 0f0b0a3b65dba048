import { tokenizePrompt } from "../engine/prompt-tokens.ts";
import { commonPrefixLength } from "../models/cache/prefill.ts";
import type { Model } from "../models/model.ts";
import type { ReplyRequest } from "../prompters/prompter.ts";
import type { FunctionSet } from "./function-set.ts";

/**
 * The tokens that a prompt for these functions has before its first message. They are what the prompts of two
 * made-up requests share, so they can hold nothing of a real one.
 */
export function functionPrefix(model: Model, functionSet: FunctionSet, reply?: ReplyRequest): number[] {
  const [one, other] = ["a", "0"].map((text) => tokenizePrompt(model, functionSet.barePrompt(text, reply)));
  return one.slice(0, commonPrefixLength(one, other));
}
