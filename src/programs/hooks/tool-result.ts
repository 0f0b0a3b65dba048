import { parseArguments } from "../../tools/long-integers.ts";
import type { ResolvedCall } from "../../tools/resolve-call.ts";
import { describeResult } from "../../tools/tool-message.ts";
import type { StepScope } from "../run/scope.ts";
import { runHooks } from "./run-hooks.ts";

/** Runs the `toolResult` hooks, and returns the result that they leave. */
export async function applyToolResult(
  at: StepScope,
  { tool, argumentsJson }: ResolvedCall,
  content: string,
  isError: boolean,
): Promise<string> {
  let result = content;
  await runHooks("toolResult", at, {
    event: () => ({ tool, arguments: parseArguments(argumentsJson), result, isError }),
    apply(change) {
      if (change.result !== undefined) result = describeResult(change.result);
    },
  });
  return result;
}
