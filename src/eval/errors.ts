import { SurecallError } from "../core/errors.ts";

/**
 * An evaluation set cannot be read, or holds a malformed case. The message says where.
 * @example
 * await readEvalSet("missing.jsonl"); // throws EvalSetError
 */
export class EvalSetError extends SurecallError {
  override name = "EvalSetError";
}
