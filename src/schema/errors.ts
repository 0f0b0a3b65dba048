import { SurecallError } from "../core/errors.ts";

/**
 * This environment forbids `new Function`, which Ajv needs to check results.
 * @example
 * if (error instanceof EvalForbiddenError) console.error("The page's policy must allow 'unsafe-eval'.");
 */
export class EvalForbiddenError extends SurecallError {
  override name = "EvalForbiddenError";
}
