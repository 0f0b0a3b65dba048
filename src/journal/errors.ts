import { SurecallError } from "../core/errors.ts";

/**
 * An id names no turn, call or request in this conversation or store.
 * @example
 * await chat.branch("no-such-turn"); // throws NotFoundError
 */
export class NotFoundError extends SurecallError {
  override name = "NotFoundError";
}

/**
 * Another attempt resumed the run, so this one stopped writing.
 * @example
 * if (error instanceof RunTakenOverError) console.log(`Run ${error.runId} goes on elsewhere.`);
 */
export class RunTakenOverError extends SurecallError {
  override name = "RunTakenOverError";

  constructor(readonly runId: string) {
    super(`Run ${JSON.stringify(runId)} was resumed elsewhere, and goes on there.`);
  }
}
