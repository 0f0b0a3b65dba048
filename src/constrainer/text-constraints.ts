import { InvalidArgumentError, UnsatisfiableSchemaError, UnsupportedSchemaError } from "../core/errors.ts";
import { PatternLimitError, PatternSyntaxError } from "../patterns/errors.ts";
import { compilePattern, type Language } from "../patterns/pattern.ts";
import { Matcher } from "./matcher.ts";
import { type State, utf8 } from "./state.ts";
import { CharacterState } from "./text/character-state.ts";
import { type Recognizer, shorter, startRecognizer } from "./text/recognizer.ts";
import { allowInnerTokens } from "./text/recognizer-masks.ts";
import { toWords } from "./text/words.ts";
import type { Vocabulary } from "./vocabulary.ts";

class PlainText extends CharacterState {
  readonly quoted = false;

  constructor(private readonly recognizer: Recognizer<undefined>) {
    super();
  }

  override get canEnd(): boolean {
    return this.recognizer.accepts;
  }

  take(codePoint: number): State | undefined {
    const next = this.recognizer.next(codePoint);
    return next === this.recognizer ? this : next && new PlainText(next);
  }

  firstIn(first: number, last: number): number {
    return this.recognizer.firstIn(first, last);
  }

  towardEnd(): Uint8Array {
    return utf8(this.recognizer.remainders().reduce(shorter));
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    allowInnerTokens([this.recognizer], false, vocabulary, mask);
  }
}

/**
 * Exactly one of the values, as plain text.
 * @example
 * await constrainer.generate("The capital of France is ", new EnumConstraint(["Berlin", "Paris"]));
 */
export class EnumConstraint {
  readonly #first: State;

  constructor(values: readonly string[]) {
    if (!Array.isArray(values) || values.some((value) => typeof value !== "string")) {
      throw new InvalidArgumentError("An EnumConstraint takes an array of strings");
    }
    const recognizer = startRecognizer({ words: toWords(values) }, undefined);
    if (recognizer === undefined)
      throw new InvalidArgumentError("An EnumConstraint needs at least one value");
    this.#first = new PlainText(recognizer);
  }

  start(vocabulary: Vocabulary): Matcher {
    return new Matcher(this.#first, vocabulary);
  }
}

/**
 * Plain text that the pattern matches from start to end.
 * @example
 * await constrainer.generate("A PIN: ", new RegexConstraint("[0-9]{4}"));
 */
export class RegexConstraint {
  readonly #first: State;

  constructor(pattern: string | RegExp) {
    const recognizer = startRecognizer({ ...wholeMatches(pattern), excluded: [] }, undefined);
    if (recognizer === undefined)
      throw new UnsatisfiableSchemaError(`no text matches ${pattern}`, { pointer: "" });
    this.#first = new PlainText(recognizer);
  }

  start(vocabulary: Vocabulary): Matcher {
    return new Matcher(this.#first, vocabulary);
  }
}

function wholeMatches(pattern: string | RegExp): Language {
  if (typeof pattern !== "string" && !(pattern instanceof RegExp)) {
    throw new InvalidArgumentError("A RegexConstraint takes a string or a RegExp");
  }
  const { source, flags } = typeof pattern === "string" ? { source: pattern, flags: "" } : pattern;
  try {
    return compilePattern(source, { flags, whole: true });
  } catch (error) {
    if (error instanceof PatternSyntaxError) throw new InvalidArgumentError(error.message, { cause: error });
    if (!(error instanceof PatternLimitError)) throw error;
    throw new UnsupportedSchemaError(error.message, { keyword: "pattern", pointer: "" });
  }
}
