import { InvalidArgumentError } from "../core/errors.ts";
import type { ToolCall } from "../core/messages.ts";
import { logText } from "../core/terminal.ts";
import { ValueRejectedError } from "../generator/errors.ts";
import { type ResolvedCall, resolveCall } from "./resolve-call.ts";
import type { Tool, ToolScope } from "./tool.ts";
import { describeFailure, describeResult, type ToolResultMessage, toolMessage } from "./tool-message.ts";

export interface CallToolOptions {
  /** Handed to the tool. The model can neither see nor set it. */
  readonly context?: unknown;
  /** Handed to the tool. Once aborted, no tool starts, and a failure rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  /** Prints the name, the arguments and the result. Default: false. */
  readonly verbose?: boolean | undefined;
  /** Characters of the result to keep. A note says how many more there were. Default: 8000. */
  readonly maxOutput?: number | undefined;
}

/**
 * Runs the tool that a call names. What goes wrong with the call becomes a message for the model.
 * @example
 * const { message } = await generator.respond("Will it rain in Oslo?");
 * for (const call of message.tool_calls ?? []) console.log((await callTool(tools, call)).content);
 */
export async function callTool(
  tools: readonly Tool[],
  toolCall: ToolCall,
  { context, signal, verbose, maxOutput, ...others }: CallToolOptions = {},
): Promise<ToolResultMessage> {
  const [stranger] = Object.keys(others);
  if (stranger !== undefined) {
    throw new InvalidArgumentError(
      `Unknown option "${stranger}". The options are context, signal, verbose and maxOutput.`,
    );
  }
  checkMaxOutput(maxOutput);
  signal?.throwIfAborted();

  const call = await resolveCall(tools, toolCall);
  if (verbose) logText(`${toolCall.function.name}(${toolCall.function.arguments || "{}"})`);
  const { content } = "error" in call ? { content: call.error } : await runTool(call, { context, signal });
  const message = toolMessage(toolCall.id, content, maxOutput);
  if (verbose) logText(`→ ${message.content}`);
  return message;
}

/** Rejects only on an abort or a rejected value. Extra members of `scope` are passed on to the tool. */
export async function runTool<Scope extends Omit<ToolScope, "argumentsJson">>(
  { tool, arguments: args, argumentsJson }: ResolvedCall,
  scope: Scope,
): Promise<{ content: string; isError: boolean; thrown?: unknown }> {
  scope.signal?.throwIfAborted();
  try {
    return { content: describeResult(await tool.run(args, { ...scope, argumentsJson })), isError: false };
  } catch (thrown) {
    scope.signal?.throwIfAborted();
    // Told that its delegate cannot use 1200, a model asks again with 500. Only the user may do that.
    if (thrown instanceof ValueRejectedError) throw thrown;
    return { content: describeFailure(thrown), isError: true, thrown };
  }
}

export function checkMaxOutput(maxOutput: number | undefined): void {
  if (maxOutput === undefined || maxOutput === Number.POSITIVE_INFINITY) return;
  if (Number.isInteger(maxOutput) && maxOutput > 0) return;
  throw new InvalidArgumentError(`maxOutput must be a positive integer or Infinity, not ${maxOutput}.`);
}
