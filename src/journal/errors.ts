import { SurecallError } from "../core/errors.ts";

/** An id names no turn, call or request in this conversation or store. */
export class NotFoundError extends SurecallError {
  override name = "NotFoundError";
}

/** Someone else resumed the run, so this attempt stopped without writing any more. */
export class RunTakenOverError extends SurecallError {
  override name = "RunTakenOverError";

  constructor(readonly runId: string) {
    super(`Run ${JSON.stringify(runId)} was resumed elsewhere, and goes on there.`);
  }
}
