import { SurecallError } from "../core/errors.ts";

/** The text is not an ECMAScript pattern. */
export class PatternSyntaxError extends SurecallError {
  override name = "PatternSyntaxError";
}

/** The pattern is well formed, but no finite automaton describes it, or it exceeds a limit. */
export class PatternLimitError extends SurecallError {
  override name = "PatternLimitError";
}
