// Where a quotation may begin and end: never inside a word, a number or a grapheme. `Intl.Segmenter` is not used,
// since it takes quadratic time on Node 20, and its guesses at words in scripts without spaces differ by platform.

const MAY_BEGIN = 1;
const MAY_END = 2;
const CUT = MAY_BEGIN | MAY_END;
const NO_CUT = 0;

/** A character's kind is the first that it matches. */
const KINDS = {
  joiner: /\u200d/,
  /** Stacks the next consonant in Khmer and Burmese. */
  stacker: /[\u17d2\u1039]/,
  /** Belongs to the character before it. The ranges are vowels of Thai and Lao, and the later parts of Hangul. */
  mark: /[\p{M}\p{Grapheme_Extend}\p{Emoji_Modifier}\u0e33\u0eb3\u1160-\u11ff\ud7b0-\ud7fb]/u,
  /** A soft hyphen or a word joiner. */
  glue: /[\u00ad\u2060]/,
  control: /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}\u200b]/u,
  flag: /\p{Regional_Indicator}/u,
  picture: /\p{Extended_Pictographic}/u,
  digit: /\p{Nd}/u,
  hangul: /\p{sc=Hangul}/u,
  /** Also the letters of scripts that put no spaces between words. */
  other:
    /[\P{L}\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Bopomofo}\p{sc=Yi}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tai_Le}\p{sc=New_Tai_Lue}\p{sc=Tai_Tham}\p{sc=Tai_Viet}\p{sc=Javanese}\p{sc=Balinese}]/u,
  letter: /./u,
} as const;

type Kind = keyof typeof KINDS;

/** A separator that is part of a number. A comma next to a date divides the fields of a table. */
const SEPARATOR =
  /(?<=\p{Nd})(?:[.．٫٬](?=\p{Nd})|['’\u00a0\u2009\u202f](?=\p{Nd}{3}(?!\p{Nd}))|(?<!\d{4}-\d\d-\d\d),(?=\p{Nd})(?!\d{4}-\d\d-\d\d))/gu;
const DIGITS_AND_COMMAS = /[\p{Nd}.,]+/gu;
/** `12,5`, `1.200,50`, `1,200.50` or `1,20,000`, and not a list such as `1,2,3` or `3.50,4.20`. */
const WITH_COMMAS =
  /^[.,]*(?:\p{Nd}+(?:\.\p{Nd}{3})*,\p{Nd}+|\p{Nd}{1,3}(?:,\p{Nd}{2,3})*,\p{Nd}{3}(?:\.\p{Nd}+)?)[.,]*$/u;

/** The places of a text at which a quotation may begin or end, by their offsets. They are found in linear time. */
export class Boundaries {
  private readonly cuts: Uint8Array;

  constructor(text: string) {
    this.cuts = cutsOf(text);
    const lists = commasOfLists(text);
    for (const { index } of text.matchAll(SEPARATOR)) {
      if (!lists.has(index)) this.cuts.fill(NO_CUT, index, index + 2);
    }
  }

  mayBegin(at: number): boolean {
    return (this.cuts[at] & MAY_BEGIN) !== 0;
  }

  mayEnd(at: number): boolean {
    return (this.cuts[at] & MAY_END) !== 0;
  }
}

/** A word is a `number` while it has only digits. */
type Word = "number" | "letters" | "hangul" | undefined;

function cutsOf(text: string): Uint8Array {
  const cuts = new Uint8Array(text.length + 1);
  const kinds = new Map<string, Kind>();
  let previous: Kind = "control";
  let word: Word;
  let isHalfFlag = false;
  let at = 0;
  for (const character of text) {
    const kind = kinds.get(character) ?? kindOf(character);
    kinds.set(character, kind);
    const closesFlag: boolean = isHalfFlag && kind === "flag";
    const closesLine = character === "\n" && text[at - 1] === "\r";
    if (!closesFlag && !closesLine && !continuesGrapheme(previous, kind)) {
      cuts[at] = cutBetween(word, kind);
      word = wordAfter(word, kind);
    }
    isHalfFlag = kind === "flag" && !closesFlag;
    previous = kind;
    at += character.length;
  }
  cuts[at] = CUT;
  return cuts;
}

function kindOf(character: string): Kind {
  return (Object.keys(KINDS) as Kind[]).find((kind) => KINDS[kind].test(character)) as Kind;
}

function continuesGrapheme(previous: Kind, kind: Kind): boolean {
  if (previous === "control" || kind === "control") return false;
  if (previous === "stacker" && kind === "other") return true;
  if (previous === "joiner" && kind === "picture") return true;
  return kind === "mark" || kind === "joiner" || kind === "stacker" || kind === "glue";
}

function cutBetween(word: Word, kind: Kind): number {
  // Korean writes a particle onto its noun, so a quotation may leave out the end of a word.
  if (word === "hangul") return kind === "hangul" ? MAY_END : CUT;
  // A unit may be written onto its number.
  if (word === "number") return kind === "digit" ? NO_CUT : CUT;
  return word === "letters" && (kind === "letter" || kind === "digit") ? NO_CUT : CUT;
}

function wordAfter(word: Word, kind: Kind): Word {
  if (kind === "digit") return word === "letters" ? word : "number";
  return kind === "letter" ? "letters" : kind === "hangul" ? kind : undefined;
}

function commasOfLists(text: string): Set<number> {
  const commas = new Set<number>();
  for (const { 0: run, index } of text.matchAll(DIGITS_AND_COMMAS)) {
    if (!run.includes(",") || WITH_COMMAS.test(run)) continue;
    for (const comma of run.matchAll(/,/g)) commas.add(index + comma.index);
  }
  return commas;
}
