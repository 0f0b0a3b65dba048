import { InvalidArgumentError } from "../../core/errors.ts";
import { stringifyExactJson } from "../../core/exact-json.ts";
import { parseArguments, roundedIn } from "../../tools/long-integers.ts";
import type { ResolvedCall } from "../../tools/resolve-call.ts";
import { BlockedError } from "../errors.ts";
import type { StepScope } from "../run/scope.ts";
import { reasonText } from "./changes.ts";
import { runHooks } from "./run-hooks.ts";

interface Review {
  /** The arguments, with any replacement. */
  json: string;
  /** Why a person must be asked. Empty if no plugin asks. */
  readonly reasons: string[];
}

/** Runs the `toolCall` hooks. If one blocks the call, `result` is what the model is told. */
export async function applyToolCall(
  at: StepScope,
  { tool, argumentsJson }: ResolvedCall,
): Promise<Review | { result: string }> {
  const review: Review = { json: argumentsJson, reasons: [] };
  try {
    await runHooks("toolCall", at, {
      event: () => ({ tool, arguments: parseArguments(review.json) }),
      apply({ arguments: replaced, ask = false }) {
        if (replaced) review.json = replacementJson(replaced, review.json);
        if (ask !== false) review.reasons.push(reasonText(ask));
      },
    });
    return review;
  } catch (error) {
    if (error instanceof BlockedError) return { result: `Error: ${error.message}` };
    throw error;
  }
}

function replacementJson(replaced: object, originalJson: string): string {
  const json = stringifyExactJson(replaced);
  const path = roundedIn(replaced, parseArguments(originalJson));
  if (path === undefined) return json;
  throw new InvalidArgumentError(
    `The number at ${path} is past 2^53 and has lost digits. Give it as a bigint.`,
  );
}
