import type { JsonValue } from "../../core/json-schema.ts";
import { once } from "../../core/once.ts";
import type { RequestTexts } from "../../engine/request-decoder.ts";
import { datesMeant, monthNames } from "../../engine/values/dates.ts";
import { fold } from "../../engine/values/mentions.ts";
import { numbersInWords, numbersMeant } from "../../engine/values/numbers.ts";

/** Words from which a model works out a date or a time. */
const RELATIVE_TIME =
  /\b(?:now|today|tonight|tomorrow|yesterday|noon|midnight|ago|(?:mon|tues|wednes|thurs|fri|satur|sun)day|(?:this|next|last|past) \w+)\b/;

const DATE_OR_TIME = /^\d+[-/:.]\d/;

/** Words with this many first letters in common count as forms of one word. */
const STEM_LENGTH = 4;

function wordsOf(text: string): string[] {
  const spaced = text.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ");
  return (
    fold(spaced)
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .match(/\p{L}+/gu) ?? []
  );
}

function digitsOf(text: string): number[] {
  return (text.match(/\d+/g) ?? []).map(Number);
}

/** Tells whether a conversation gives a value, or something that the model can have made it from. */
export class Support {
  readonly #stems = once(
    () => new Set(wordsOf(this.texts.mentions.text()).map((word) => word.slice(0, STEM_LENGTH))),
  );
  readonly #numbers = once(() => {
    const { mentions } = this.texts;
    const spelt = mentions.numerals().flatMap((numeral) => numbersMeant(numeral).map(Number));
    return new Set([...spelt, ...digitsOf(mentions.text()), ...numbersInWords(mentions.folded())]);
  });

  constructor(private readonly texts: RequestTexts) {}

  /** Whether the conversation holds this very string or number. */
  states(value: JsonValue): boolean {
    if (typeof value === "number" || typeof value === "bigint")
      return this.#numbers().has(Math.abs(Number(value)));
    return typeof value === "string" && this.texts.mentions.has(value);
  }

  /** @param others The call's other values. A number of the request that one of them took is not this value's source. */
  suggests(value: JsonValue, others: readonly JsonValue[]): boolean {
    if (this.states(value)) return true;
    const { request, mentions } = this.texts;
    const taken = new Set(others.flatMap((other) => digitsOf(String(other))));
    const isTaken = (numeral: string): boolean => digitsOf(numeral).every((number) => taken.has(number));
    const hasSpareNumber =
      (request.match(/\d[\d.,]*/g) ?? []).some(
        (numeral) => !isTaken(numeral) && !isTaken(numeral.replaceAll(",", "")),
      ) || numbersInWords(fold(request)).some((number) => !taken.has(number));
    if (typeof value !== "string") return hasSpareNumber;
    if (DATE_OR_TIME.test(value) || datesMeant(value).length > 0) {
      const namesMonth = wordsOf(request).some((word) => word.length > 3 && monthNames().has(word));
      return hasSpareNumber || namesMonth || RELATIVE_TIME.test(fold(request));
    }
    // A code is its digits, whatever word stands before them.
    const digits = digitsOf(value);
    if (digits.length > 0) return digits.some((number) => this.#numbers().has(number));
    return wordsOf(value).some(
      (word) => (word.length > 2 && this.#stems().has(word.slice(0, STEM_LENGTH))) || mentions.has(word),
    );
  }
}
