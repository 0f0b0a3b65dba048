// chrono settles `04/02` without a word, and knows the months of one language at a time. So it gets such days in ISO.

import { datesIn, datesMeant } from "../../engine/values/dates.ts";
import { ambiguous, type Reading } from "./reading.ts";

const SHORT_YEAR = /(?<![\d./:-])(\d\d?([./-])\d\d?\2)(\d\d)(?![\d:]|[./-]\d)/;
const NO_YEAR = /(?<![\d./:-])(\d\d?(?:\/\d\d?|\.\d\d?\.))(?![\d/]| \d{4})/;

export interface IsoDays extends Pick<Reading, "doubt"> {
  readonly text: string;
  readonly lacksYear: boolean;
}

/** @param year For a day in digits that has none. */
export function withIsoDays(words: string, locale: string | undefined, year: number): IsoDays {
  const lacksYear = NO_YEAR.test(words);
  // Two digits stand for 1969 to 2068, as in POSIX.
  const text = words
    .replace(SHORT_YEAR, (_all, day, _mark, short) => `${day}${Number(short) < 69 ? 20 : 19}${short}`)
    .replace(NO_YEAR, (day) => `${day}${day.endsWith(".") ? "" : "/"}${year}`);
  const [spelt] = /^\d{8}$/.test(text) ? [text] : datesIn(text);
  if (spelt === undefined) return { text, lacksYear };
  const meanings = datesMeant(spelt);
  const isMonthFirst = locale !== undefined && orderOf(locale, {}).startsWith("month");
  const day = meanings.at(isMonthFirst ? -1 : 0) ?? spelt;
  const result = { text: text.replace(spelt, day), lacksYear };
  if (locale === undefined && meanings.length > 1) return { ...result, doubt: ambiguous(meanings).doubt };
  if (SHORT_YEAR.test(words) && !(locale && orderOf(locale, { year: "2-digit" }).endsWith("year")))
    return { ...result, doubt: "its year has two digits, which needs a `locale` that writes the year last" };
  return result;
}

function orderOf(locale: string, more: Intl.DateTimeFormatOptions): string {
  const parts = new Intl.DateTimeFormat(locale, { day: "numeric", month: "numeric", ...more }).formatToParts(
    0,
  );
  return parts.flatMap(({ type }) => (["day", "month", "year"].includes(type) ? type : [])).join();
}
