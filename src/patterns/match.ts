import { backtrack } from "./backtrack.ts";
import { PatternLimitError } from "./errors.ts";
import { parse } from "./parse.ts";
import { compilePattern, languageIncludes } from "./pattern.ts";

const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * Whether the pattern matches anywhere in the text, as JSON Schema asks. Never hangs.
 * @throws PatternSyntaxError, or PatternLimitError when there is no automaton and backtracking takes too long
 */
export function matchesPattern(source: string, text: string): boolean {
  try {
    if (!LONE_SURROGATE.test(text)) return languageIncludes(compilePattern(source), text);
  } catch (error) {
    if (!(error instanceof PatternLimitError)) throw error;
  }
  return backtrack(parse(source), text);
}
