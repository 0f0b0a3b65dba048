import { reasonOf, SurecallError } from "../core/errors.ts";

/** The output file is not this job's, is in use, or cannot be written. */
export class OutputFileError extends SurecallError {
  override name = "OutputFileError";
}

export function refusal(path: string, reason: string): OutputFileError {
  return new OutputFileError(`${path} ${reason}. It was left as it is: choose another --out, or delete it.`);
}

export function unwritable(path: string, cause: unknown): OutputFileError {
  return new OutputFileError(`Cannot write ${path}: ${reasonOf(cause)}`, { cause });
}
