import { stemmer } from "stemmer";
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

/** As "km" does "kilometers", or "NYC" the words "New York City". */
function abbreviates(value: string, words: readonly string[]): boolean {
  if (!/^(?:[a-z]{1,3}|[A-Z]{1,4})$/.test(value)) return false;
  const letters = value.toLowerCase();
  const inOrder = new RegExp(`^${[...letters].join(".*")}`);
  return (
    words.some((word) => inOrder.test(word)) ||
    words
      .map(([first]) => first)
      .join("")
      .includes(letters)
  );
}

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
  private readonly stems = once(() => new Set(wordsOf(this.texts.mentions.text()).map(stemmer)));
  private readonly numbers = once(() => {
    const { mentions } = this.texts;
    const spelt = mentions.numerals().flatMap((numeral) => numbersMeant(numeral).map(Number));
    return new Set([...spelt, ...digitsOf(mentions.text()), ...numbersInWords(mentions.folded())]);
  });

  constructor(private readonly texts: RequestTexts) {}

  /** Whether the conversation holds this very string or number. */
  states(value: JsonValue): boolean {
    if (typeof value === "number" || typeof value === "bigint")
      return this.numbers().has(Math.abs(Number(value)));
    return typeof value === "string" && this.texts.mentions.has(value);
  }

  /**
   * @param name The value's key, in snake case.
   * @param others The call's other values. A number of the request that one of them took is not this value's source.
   */
  suggests(value: JsonValue, name: string, others: readonly JsonValue[]): boolean {
    if (this.states(value)) return true;
    const request = fold(this.texts.request);
    const taken = new Set(others.flatMap((other) => digitsOf(String(other))));
    const isTaken = (numeral: string): boolean => digitsOf(numeral).every((number) => taken.has(number));
    const spare = [...(request.match(/\d[\d.,]*/g) ?? []), ...numbersInWords(request).map(String)]
      .filter((numeral) => !isTaken(numeral) && !isTaken(numeral.replaceAll(",", "")))
      .flatMap(digitsOf);
    // The model may have converted any number that it has not used yet.
    if (typeof value !== "string") return spare.length > 0 || (value === 1 && asksForOne(request, name));

    const digits = digitsOf(value);
    if (DATE_OR_TIME.test(value) || datesMeant(value).length > 0) {
      const namesMonth = wordsOf(request).some((word) => word.length > 3 && monthNames().has(word));
      const sharesNumber = spare.some((number) => digits.includes(number) || digits.includes(number + 12));
      return sharesNumber || namesMonth || RELATIVE_TIME.test(request);
    }
    // A code is its digits, whatever word stands before them.
    if (digits.length > 0) return this.sharesWordWith(digits.join(" "));
    return this.sharesWordWith(value) || abbreviates(value, wordsOf(request));
  }

  /** Whether a description gives the value as the code of something in the conversation, as in "1 for Bangkok". */
  isCodedBy(value: JsonValue, description: string): boolean {
    const pairs = description.matchAll(
      /([\w.-]+)['"]? ?(?: for |=|:| means | represents | is ) ?['"]?([\p{L} ]+)/gu,
    );
    return [...pairs].some(([, code, meaning]) => {
      return (
        code === String(value) &&
        wordsOf(meaning).some((word) => word.length > 3 && this.sharesWordWith(word))
      );
    });
  }

  /** Whether the conversation holds the text, or one of its numbers, or a form of one of its words. */
  sharesWordWith(text: string): boolean {
    return (
      this.states(text) ||
      digitsOf(text).some((number) => this.numbers().has(number)) ||
      wordsOf(text).some((word) => this.stems().has(stemmer(word)))
    );
  }
}

/** "A pizza" gives a quantity, and "a ticket" a number of tickets, but "a table" no number of guests. */
function asksForOne(request: string, name: string): boolean {
  const phrases = request.match(/\ban?(?: \p{L}+){1,3}/gu) ?? [];
  const isCounted = (word: string): boolean => wordsOf(name).map(stemmer).includes(stemmer(word));
  return phrases.some((phrase) => /^(?:count|qty|quantit)/.test(name) || wordsOf(phrase).some(isCounted));
}
