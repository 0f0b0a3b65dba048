import type { FileHandle } from "node:fs/promises";
import type { Confidence } from "../../generator/results.ts";
import type { InputRow } from "../input/input.ts";
import type { Ledger } from "../job/ledger.ts";
import type { BatchResult } from "../results.ts";

/** `review` is there only if the job has a least confidence. */
export type MarkedResult = BatchResult & { readonly review?: boolean };

/** How one job's results are written, and read back to resume it. */
export interface ResultFormat {
  /** What the file starts with. */
  readonly head: Uint8Array;
  encode(result: MarkedResult, row: InputRow): Uint8Array;
  /** Counts the results of earlier runs, and returns their length in bytes. Throws if the file holds anything else. */
  restore(file: FileHandle, ledger: Ledger): Promise<number>;
  /** Whether `restore` found a result for the row, which is at `index` in the input. */
  wasFinished(row: InputRow, index: number): boolean;
}

export const FOREIGN_ROW = "repeats a row, or holds one of another job";
export const FOREIGN_END = "ends in something other than a result";

/** A row is as doubtful as its most doubtful part. */
export function leastConfidence({ name, arguments: values, overall }: Confidence): number {
  if (overall !== undefined) return overall;
  return Math.min(name, ...Object.values(values));
}

/** Whether a row needs a look whatever its confidence. */
export function isDoubtful(result: BatchResult): boolean {
  return "error" in result || result.finishReason === "length" || result.coerced !== undefined;
}

export function markForReview(result: BatchResult, minConfidence: number | undefined): MarkedResult {
  if (minConfidence === undefined) return result;
  const review =
    isDoubtful(result) || ("confidence" in result && leastConfidence(result.confidence) < minConfidence);
  return { ...result, review };
}
