// Finds the whole numbers or dates of a text, and reads one.

import type { ParsedResult } from "chrono-node";
import { datesIn } from "../../engine/values/dates.ts";
import { dateParsers, readDate } from "./read-date.ts";
import { numberPhrasesIn, readNumber } from "./read-number.ts";
import type { Phrase, Reading, ReadingOptions, ValueKind } from "./reading.ts";

export async function readWords(words: string, kind: ValueKind, options: ReadingOptions): Promise<Reading> {
  return kind === "number" ? readNumber(words, options) : readDate(words, kind, options);
}

/** Those of dates may overlap. The longest come first. */
export async function phrasesIn(
  text: string,
  kind: ValueKind,
  { locale }: ReadingOptions,
): Promise<Phrase[]> {
  if (kind === "number") return numberPhrasesIn(text);
  const parsed = (await dateParsers(locale)).flatMap((parser) => parser.parse(text));
  const days = datesIn(text)
    .filter((day) => /(?:19|20)\d\d/.test(day))
    .map((day) => ({ text: day, index: text.indexOf(day) }));
  return [...parsed.map(withoutOddYear), ...days].sort((a, b) => b.text.length - a.text.length);
}

/** chrono takes the amount in "3 March 1200 euros" for a year. */
function withoutOddYear({ text, index, start }: ParsedResult): Phrase {
  const hasYear = start.isCertain("year") && !start.isCertain("hour");
  return { index, text: hasYear ? text.replace(/,?\s+(?!(?:19|20)\d\d$)\d+$/, "") : text };
}
