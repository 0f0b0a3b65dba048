import { EvalForbiddenError } from "./errors.ts";

/** Throws where Ajv could not compile, so that the cause shows before a model is downloaded or run. */
export function requireEval(): void {
  try {
    new Function("");
  } catch (cause) {
    throw new EvalForbiddenError(
      "Ajv checks every result with `new Function`, which is forbidden here. In a browser, run surecall in a " +
        "worker whose own Content-Security-Policy header has 'unsafe-eval' in script-src. The page does not need it.",
      { cause },
    );
  }
}
