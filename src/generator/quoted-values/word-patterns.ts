// What the words of a number, a date or a time must hold. These patterns are loose: they only keep the mask from
// quoting what can be none, and tell when a request has none.

import { once } from "../../core/once.ts";
import { monthNames } from "../../engine/values/dates.ts";
import { CARDINAL_WORDS } from "../../engine/values/numbers.ts";
import type { ValueKind } from "./reading.ts";

const DAY_WORDS = "day tomorrow tonight now week month year mon tue wed thu fri sat sun".split(" ");
const HOUR_WORDS = "noon midnight now hour min clock".split(" ");

const DAY_IN_DIGITS = String.raw`\d{4}[-./](?:0?[1-9]|1[0-2])[-./]\d|(?:^|[^\d-])\d\d?(?:-\d\d?-\d|\.\d\d?\.|/\d)|^\d{8}$`;
const HOUR_IN_DIGITS = String.raw`\d:\d|\d\s?[aApP]\.?[mM]|[aA]t\s`;

export const wordPatterns = once((): Readonly<Record<ValueKind, string>> => {
  const months = [...monthNames().keys()].map((name) => name.slice(0, 3));
  const day = `${DAY_IN_DIGITS}|${anyOf([...months, ...DAY_WORDS])}`;
  return {
    number: String.raw`\d|${anyOf(CARDINAL_WORDS)}`,
    date: day,
    "date-time": `${day}|${HOUR_IN_DIGITS}|${anyOf(HOUR_WORDS)}`,
    time: String.raw`\d|${anyOf([...CARDINAL_WORDS.slice(1, 13), ...HOUR_WORDS])}`,
  };
});

/** In lower, title or upper case. A word that holds another adds nothing. */
function anyOf(words: readonly string[]): string {
  return [...new Set(words)]
    .filter((word) => !words.some((other) => other !== word && word.includes(other)))
    .flatMap((word) => [`[${word[0]}${word[0].toUpperCase()}]${word.slice(1)}`, word.toUpperCase()])
    .join("|");
}
