import { SurecallError } from "../core/errors.ts";
import type { ApprovalRequest } from "../journal/turn.ts";

/**
 * The model still called tools in the last reply that it was allowed.
 * @example
 * if (error instanceof StepLimitError) console.error(`No answer in ${error.maxSteps} steps.`);
 */
export class StepLimitError extends SurecallError {
  override name = "StepLimitError";

  constructor(readonly maxSteps: number) {
    super(
      `The model gave no answer within maxSteps (${maxSteps}). The calls of its last reply were not run.`,
    );
  }
}

/**
 * A tool call waits for a person. Catching this inside a program changes nothing: the run still waits.
 * @example
 * if (error instanceof ApprovalRequiredError) {
 *   const approvals = { [error.requests[0].id]: true };
 *   await assistant("Tell Bo that I am late.", { store, runId: error.runId, approvals });
 * }
 */
export class ApprovalRequiredError extends SurecallError {
  override name = "ApprovalRequiredError";

  constructor(
    readonly runId: string,
    readonly requests: readonly ApprovalRequest[],
  ) {
    const asked = requests.map(({ tool, reason }) => `${tool} (${reason})`).join(", ");
    super(`Run ${JSON.stringify(runId)} waits for a person to approve ${asked}.`);
  }
}

/**
 * A plugin refused a turn or a generation.
 * @example
 * if (error instanceof BlockedError) console.error(error.plugin, error.reason);
 */
export class BlockedError extends SurecallError {
  override name = "BlockedError";

  constructor(
    readonly plugin: string,
    readonly reason: string,
  ) {
    super(`Blocked by ${plugin}: ${reason}`);
  }
}

/**
 * A hook threw, or returned something that is not a change.
 * @example
 * if (error instanceof PluginError) console.error(error.plugin, error.hook, error.cause);
 */
export class PluginError extends SurecallError {
  override name = "PluginError";

  constructor(
    readonly plugin: string,
    readonly hook: string,
    cause: unknown,
  ) {
    super(`The ${hook} hook of plugin ${JSON.stringify(plugin)} failed: ${messageOf(cause)}`, { cause });
  }
}

/**
 * The turn or the request is in the wrong state for this, such as a request that is already answered.
 * @example
 * if (error instanceof TurnStateError) console.log("Still waiting:", await chat.pending());
 */
export class TurnStateError extends SurecallError {
  override name = "TurnStateError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
