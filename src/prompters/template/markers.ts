import { escapeRegExp } from "../../core/escape-regexp.ts";
import { concat } from "../concat.ts";
import type { Prompt, PromptPart } from "../prompter.ts";

// Some vocabularies list runs of whitespace or whole words as added tokens. Those are text.
const PUNCTUATION = /^[^\p{L}\p{N}\s]$/u;

const cache = new WeakMap<ReadonlyMap<string, number>, Markers>();

/** The control tokens of one model, as they are spelled in a rendered template. */
export class Markers {
  /** Matches each character that can begin or end a marker. */
  readonly edges: RegExp;
  private readonly pattern: RegExp;

  static of(controlTokens: ReadonlyMap<string, number>): Markers {
    const markers = cache.get(controlTokens) ?? new Markers([...controlTokens.keys()]);
    cache.set(controlTokens, markers);
    return markers;
  }

  private constructor(tokens: readonly string[]) {
    const markers = tokens.filter((token) => PUNCTUATION.test([...token][0] ?? ""));
    markers.sort((a, b) => b.length - a.length);
    // Brackets always count, because they delimit reasoning even where it has no tokens.
    const ends = new Set([
      ..."<>[]",
      ...markers.flatMap((marker) => [[...marker][0], ...[...marker].slice(-1)]),
    ]);
    this.edges = anyOf([...ends].filter((character) => PUNCTUATION.test(character)));
    this.pattern = anyOf(markers);
  }

  /** Turns every marker into a control token, so `text` must hold no markers but trusted ones. */
  split(text: string, restore: (text: string) => string = (same) => same): Prompt {
    const pieces = text.split(this.pattern);
    return concat(
      pieces.map((piece, index): PromptPart => (index % 2 ? { special: piece } : restore(piece))),
    );
  }
}

function anyOf(literals: readonly string[]): RegExp {
  return new RegExp(`(${literals.map(escapeRegExp).join("|") || "(?!)"})`, "g");
}
