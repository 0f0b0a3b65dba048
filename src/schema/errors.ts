import { SurecallError } from "../core/errors.ts";

/** This environment forbids `new Function`, which Ajv needs to check results. */
export class EvalForbiddenError extends SurecallError {
  override name = "EvalForbiddenError";
}
