import type { FileHandle } from "node:fs/promises";
import type { Progress } from "../core/progress-line.ts";
import type { JobDigests } from "./job-file.ts";
import type { ModelIdentity } from "./model-identity.ts";

/** How the caller stops a run, and how the run gives the user a line, such as that no worker is running. */
export interface Run {
  readonly signal: AbortSignal;
  readonly note: (text: string) => void;
}

/** Work whose results are added to a file, one by one. `Worker` is what computes them, such as a model. */
export interface Job<Worker, Result> {
  readonly out: string;
  /** An output that is not empty must come from a job with the same digests and model. */
  readonly digests: JobDigests;
  /** Undefined where it is left to a queue's workers. */
  readonly model: ModelIdentity | undefined;
  /** What the output starts with. */
  readonly head?: Uint8Array | undefined;
  /** The results that are left, in order. The next is asked for only once the last is written and counted. */
  results(worker: Worker, run: Run): AsyncIterable<Result>;
  /** The bytes that a result adds. A job has either this or `render`. */
  readonly encode?: ((result: Result) => Uint8Array) | undefined;
  /** The whole of an output that cannot be appended to, such as a workbook, from the results logged so far. */
  readonly render?:
    | ((logged: AsyncIterable<Result>, note: Run["note"]) => AsyncIterable<Uint8Array>)
    | undefined;
  /** Adds a result to the job's progress. */
  count(result: Result, note: Run["note"]): void;
  /**
   * For an output that tells by itself what is left. It counts the earlier results, returns their length in bytes,
   * and throws a `refusal` at anything else. Without it, each result is also logged as JSON in the job's record.
   */
  readonly restore?: (file: FileHandle) => Promise<number>;
  /** Writes what needs all the logged results, such as a page. It runs whenever the job is complete. */
  readonly finish?: (logged: AsyncIterable<Result>) => Promise<void>;
}

/** Wraps a run, for example with a progress bar. It calls `work` once, and `update` follows each result. */
export type Monitor<Tally extends Progress> = (
  tally: Tally,
  work: (run: Run & { readonly update: () => void }) => Promise<void>,
) => Promise<void>;
