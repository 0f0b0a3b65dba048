import { EDGE, type KeyHabits } from "./habits.ts";

/** Text that may come next, and a rough chance that it does, given that it is allowed. */
export type Continuation = readonly [text: string, chance: number];

const QUOTATION = /(?<=(?:^|\s)['"])[^'"\n]{1,80}(?=['"])/u;
/** Parts joined by marks, as in a date, a time, an address or a path. */
const CODE = /(?<![\w.-])(?=[\w.-]{0,40}(?:\d[-:/]\d|@|:\/\/))[^\s'"]{1,200}\w/u;
/** Capitalized words inside a sentence. */
const NAME = /(?<=[^\s.?!] )\p{Lu}[\p{L}\d]+(?: \p{Lu}[\p{L}\d]+)*/u;
/** Words that a string tends to copy whole. */
const PHRASE = new RegExp([QUOTATION, CODE, NAME].map(({ source }) => source).join("|"), "gu");
const NUMBER = /(?<![\p{L}\d.]|\d[-:/])-?\d+(?:\.\d+)?(?![-:/]?\d)/gu;

/** Mostly an article or a preposition. */
const SMALL_WORD = /(?:^| )\p{Ll}{1,3}$/u;

/** Only this much of a request's end is searched, which bounds the work for each guess. */
const SEARCHED_LENGTH = 2000;

/** Prompt lookup decoding: proposes how a JSON document continues, from its schema's keys and the words of the request. */
export class PromptLookup {
  private readonly request: string;
  private readonly phrases: readonly string[];
  private readonly numbers: readonly string[];

  constructor(request: string) {
    this.request = request.slice(-SEARCHED_LENGTH);
    this.phrases = this.request.match(PHRASE) ?? [];
    this.numbers = this.request.match(NUMBER) ?? [];
  }

  /** Best first. The schema decides between them, by refusing those of the wrong type. */
  after(json: string, habits: KeyHabits): Continuation[] {
    const { open, string, isKey, keys } = scan(json);
    if (string !== undefined)
      return isKey ? restOfKey(string, habits, keys) : this.restOfString(string, json);
    const last = json.trimEnd().at(-1) ?? ":";
    if (last === "{" || (last === "," && open === "{")) return spaced([['"', 0.98]], json);
    if (":[,".includes(last)) return spaced(this.values(json), json);
    if (isKey) return [[":", 1]];

    const digits = /[-\d.]*$/.exec(json)?.[0];
    const longer = digits ? this.unusedNumbers(json).find((number) => number.startsWith(digits)) : undefined;
    if (digits && longer) return [[longer.slice(digits.length), 0.85]];
    if (open === "[") return [["]", 0.5]];
    // A number that is not in the request may have more digits to come.
    const isMadeUp = digits && !this.numbers.includes(digits);
    const whole = isMadeUp ? 0.4 : 1;
    const next = keys ? habits.next(keys) : [];
    const end = next.find(([key]) => key === EDGE)?.[1] ?? 0.3;
    // The second choice is taken only where the schema refuses the first.
    return end > 0.5
      ? [
          ["}", whole * end],
          [",", whole],
        ]
      : [
          [",", whole * (1 - end)],
          ["}", whole],
        ];
  }

  private values(json: string): Continuation[] {
    const numbers = this.unusedNumbers(json).map((number): Continuation => [number, 0.75]);
    return [['"', 0.98], ...numbers.slice(0, 2), ["[", 0.9], ["{", 0.9], ["false", 0.5]];
  }

  private restOfString(start: string, json: string): Continuation[] {
    const phrase = this.phrases.find(
      (each) => each.startsWith(start) && each !== start && !json.includes(each),
    );
    if (phrase) return [[phrase.slice(start.length), start === "" ? 0.45 : 0.9]];
    if (start === "") return [];
    const at = this.request.lastIndexOf(start);
    if (at < 0) return [['"', 0.5]];
    const rest = this.request.slice(at + start.length);
    const inWord = /[\p{L}\p{N}]$/u.test(start) && /^[\p{L}\p{M}\p{N}]+/u.exec(rest);
    if (inWord) return [[inWord[0], 0.9]];
    const [word] = /^ [\p{L}\p{N}][^\s"\\,.?!]*/u.exec(rest) ?? [];
    if (word === undefined) return [['"', 0.9]];
    // A copy goes on after a small word, and through words of its own case. It ends before a small word.
    const goesOn = SMALL_WORD.test(start)
      ? 0.9
      : SMALL_WORD.test(word) || this.phrases.includes(start)
        ? 0.25
        : 0.55;
    return goesOn > 0.5 ? [[word, goesOn]] : [['"', 1 - goesOn]];
  }

  private unusedNumbers(json: string): string[] {
    const used = new Set(json.match(NUMBER));
    return this.numbers.filter((number) => !used.has(number));
  }
}

function restOfKey(start: string, habits: KeyHabits, keys: readonly string[] | undefined): Continuation[] {
  const next = keys ? habits.next(keys, start).filter(([key]) => key !== EDGE) : [];
  const total = next.reduce((sum, [, chance]) => sum + chance, 0);
  return next.map(([key, chance]) => [`${key.slice(start.length)}"`, (0.98 * chance) / total]);
}

/** With a space before it after a colon or comma, unless the call format is compact. */
function spaced(continuations: readonly Continuation[], json: string): Continuation[] {
  if (!/[:,]$/.test(json)) return [...continuations];
  return [...continuations.map(([text, chance]): Continuation => [` ${text}`, chance]), ...continuations];
}

interface Place {
  /** The innermost open bracket. */
  readonly open: string | undefined;
  /** The text so far of a string that is open. */
  readonly string: string | undefined;
  /** Whether a member has begun and has no colon yet. */
  readonly isKey: boolean;
  /** The whole keys so far. Undefined inside any other object than the outermost. */
  readonly keys: readonly string[] | undefined;
}

/** The text is known to begin a JSON document, so only strings and nesting need following. */
function scan(json: string): Place {
  const brackets: string[] = [];
  let string: string | undefined;
  let isKey = false;
  const keys: string[] = [];
  for (const [piece, content, closingQuote] of json.matchAll(/"((?:[^"\\]|\\.?)*)("?)|[{}[\]:,]/g)) {
    string = closingQuote === "" ? content : undefined;
    if (isKey && closingQuote && brackets.length === 1) keys.push(content);
    if (piece === "{" || piece === "[") brackets.push(piece);
    if (piece === "}" || piece === "]") brackets.pop();
    if (content === undefined) isKey = (piece === "{" || piece === ",") && brackets.at(-1) === "{";
  }
  return { open: brackets.at(-1), string, isKey, keys: brackets.length === 1 ? keys : undefined };
}
