import { countWork, runInSlices, WorkLimitError, type WorkLimits } from "../core/work.ts";
import { ApiError } from "./errors.ts";

/** For all the schemas of one request. `npm run bench:limits` shows what they come to in time. */
const REQUEST_WORK: WorkLimits = { total: 6_000_000, slice: 300_000, unbroken: 1_500_000 };

const ADVICE =
  "Send fewer or simpler schemas. With the server's option shortlist (--shortlist), only the tools on offer are compiled.";

/** Runs work on a request's schemas in slices, between which other requests are served. */
export async function withinWorkLimit<T>(work: () => T, signal: AbortSignal | undefined): Promise<T> {
  const unblamed = (): T => {
    try {
      return work();
    } catch (error) {
      // The compiler blames the keyword at which the work ran out. If it has run out, this throws in its place.
      countWork(0);
      throw error;
    }
  };
  return runInSlices(unblamed, REQUEST_WORK, signal).catch((error) => {
    if (!(error instanceof WorkLimitError)) throw error;
    throw new ApiError(
      400,
      "schemas_too_large",
      `The request is too large to compile: ${error.message}. ${ADVICE}`,
    );
  });
}
