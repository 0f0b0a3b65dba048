import { LRUCache } from "lru-cache";
import { MAX_PATTERN_CACHE_BYTES } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { determinize } from "./determinize.ts";
import type { Dfa } from "./dfa.ts";
import { PatternLimitError } from "./errors.ts";
import { sequence } from "./expression.ts";
import { extractWindow } from "./length-window.ts";
import { parse, parseSyntax } from "./parse.ts";

/** The strings of `dfa` that have `minLength` to `maxLength` code points. */
export interface Language {
  readonly dfa: Dfa;
  readonly minLength: number;
  /** May be Infinity. */
  readonly maxLength: number;
}

export interface PatternOptions {
  /** A RegExp's flags, of which `i`, `m`, `s` and `y` matter and `v` is refused. Default: none. */
  readonly flags?: string;
  /** Whether the whole text must match. Default: false, a match anywhere, as in JSON Schema. */
  readonly whole?: boolean;
}

const MAX_CACHED_PATTERNS = 2048;

/**
 * Refusals are cached too, since they cost the most to find. Only the reason is kept: an error would hold the
 * whole build through its stack.
 */
const cache = new LRUCache<string, Language | string>({
  max: MAX_CACHED_PATTERNS,
  maxSize: MAX_PATTERN_CACHE_BYTES,
  sizeCalculation: (result, key) => 2 * key.length + (typeof result === "string" ? 0 : result.dfa.bytes),
});

/** @throws PatternSyntaxError, PatternLimitError */
export function compilePattern(source: string, { flags = "", whole = false }: PatternOptions = {}): Language {
  const key = `${whole}/${flags}/${source}`;
  countWork(key.length / 16);
  let result = cache.get(key);
  if (result === undefined) {
    result = build(source, flags, whole);
    cache.set(key, result);
  }
  if (typeof result === "string") throw new PatternLimitError(result);
  return result;
}

/** Builds no automaton. @throws PatternSyntaxError, or PatternLimitError for a source too large to parse */
export function checkPatternSyntax(source: string): void {
  parseSyntax(source);
}

export function languageIncludes({ dfa, minLength, maxLength }: Language, text: string): boolean {
  let length = 0;
  for (const _ of text) length++;
  return length >= minLength && length <= maxLength && dfa.matches(text);
}

/** The language, or the reason why it has no automaton. */
function build(source: string, flags: string, whole: boolean): Language | string {
  try {
    const body = parse(source, flags);
    const { expression, minLength, maxLength } = extractWindow(
      whole ? sequence([{ kind: "start" }, body, { kind: "end" }]) : body,
    );
    return { dfa: determinize(expression), minLength, maxLength };
  } catch (error) {
    if (error instanceof PatternLimitError) return error.message;
    throw error;
  }
}
