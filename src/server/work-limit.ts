import { MAX_REQUEST_STEPS, MAX_SERVED_SHORTEST_VALUE } from "../core/limits.ts";
import { type Burn, countWork, WorkLimitError, withFuel } from "../core/work.ts";
import { ApiError } from "./errors.ts";

const LIMITS = { steps: MAX_REQUEST_STEPS, shortestValue: MAX_SERVED_SHORTEST_VALUE };

const ADVICE =
  "Send fewer or simpler schemas. With the server's option shortlist (--shortlist), only the tools on offer are compiled.";

/** Runs a task on one request's fuel, and refuses the request when that is spent. */
export async function withinWorkLimit<T>(task: (burn: Burn) => Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await withFuel(LIMITS, signal, (burn) =>
      task((work, maxSteps) => burn(() => unblamed(work), maxSteps)),
    );
  } catch (error) {
    if (!(error instanceof WorkLimitError)) throw error;
    const message = `The request is too large to compile: ${error.message}. ${ADVICE}`;
    throw new ApiError(400, "schemas_too_large", message);
  }
}

/** The compiler blames the keyword at which the fuel ran out, but here the whole request is at fault. */
function unblamed<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    // If the fuel is spent, this throws a WorkLimitError in place of the other.
    countWork(0);
    throw error;
  }
}
