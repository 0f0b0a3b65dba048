import { Boundaries } from "../../constrainer/text/boundaries.ts";
import { once } from "../../core/once.ts";
import { NUMERAL, numbersMeant } from "./numbers.ts";

/** Past this many places, an excerpt is common enough to have shown all its spellings. */
const MAX_PLACES = 64;

/** The end of an unfinished text may be half a character, or the start of its closing tag. */
const UNFINISHED_LENGTH = 16;

export function fold(text: string): string {
  // Dotted İ is the one letter whose lower case is longer, which would shift every place after it.
  return text.replaceAll("İ", "i").toLowerCase().replace(/\s+/g, " ");
}

/** Finds a model's words in a conversation, whatever their case and white space. */
export class Mentions {
  readonly text: () => string;
  readonly folded = once(() => fold(this.text()));

  readonly numerals = once(() => [...new Set(this.text().match(new RegExp(NUMERAL, "g")))]);
  private readonly boundaries = once(() => new Boundaries(this.folded()));

  constructor(texts: () => readonly string[]) {
    this.text = once(() => texts().join("\n\0\n"));
  }

  /** Whether the words stand in the conversation, and cut no word of it in two. With `isBegun`, the last may go on. */
  has(words: string, isBegun = false): boolean {
    const [text, sought] = [this.folded(), fold(words).trim()];
    for (let at = sought === "" ? -1 : text.indexOf(sought); at >= 0; at = text.indexOf(sought, at + 1)) {
      const boundaries = this.boundaries();
      if (boundaries.mayBegin(at) && (isBegun || boundaries.mayEnd(at + sought.length))) return true;
    }
    return false;
  }

  /** The conversation's spellings of the number that a text stands for. */
  numeralsFor(text: string): string[] {
    const [number] = numbersMeant(text.replace(/^-/, ""));
    return number === undefined
      ? []
      : this.numerals().filter((numeral) => numbersMeant(numeral).includes(number));
  }

  /** Whether a text that is still being written has copied the conversation up to its last few characters. */
  isCopying(text: string): boolean {
    const copied = text.slice(0, -UNFINISHED_LENGTH);
    return copied !== "" && this.folded().includes(fold(copied));
  }

  /** The words as the conversation spells them, those with the same case first. */
  spellings(words: string): string[] {
    const [text, folded, sought] = [this.text(), this.folded(), fold(words).trim()];
    const found = new Set<string>();
    let [place, unfolded] = [0, 0];
    const offsetOf = (target: number): number => {
      for (; place < target; place++) {
        if (folded[place] !== " ") unfolded++;
        else while (/\s/.test(text.charAt(unfolded))) unfolded++;
      }
      return unfolded;
    };
    for (let count = 0; count < MAX_PLACES && sought !== ""; count++) {
      const at = folded.indexOf(sought, place);
      if (at < 0) break;
      found.add(text.slice(offsetOf(at), offsetOf(at + sought.length)));
    }
    const isAlike = (spelling: string): number =>
      Number(spelling.replace(/\s+/g, " ") === words.replace(/\s+/g, " "));
    return [...found].sort((a, b) => isAlike(b) - isAlike(a));
  }
}
