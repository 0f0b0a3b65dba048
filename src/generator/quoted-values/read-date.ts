import type { Chrono, Component, ParsedComponents, ParsedResult } from "chrono-node";
import { cardinalMeant, cardinalsIn } from "../../engine/values/numbers.ts";
import { FORMAT_PATTERNS } from "../../patterns/format-patterns.ts";
import { matchesPattern } from "../../patterns/match.ts";
import { withIsoDays } from "./iso-days.ts";
import { MINUTE, type Now, offsetOnClock, readNow } from "./now.ts";
import type { Reading, ReadingOptions, ValueKind } from "./reading.ts";

type DateKind = Exclude<ValueKind, "number">;

/** Without `now`, words must mean the same on both of these days. */
const ANY_DAYS = [new Date("2024-01-10T03:00Z"), new Date("2028-08-22T16:30Z")];

/** Beside the words that chrono has read, these would change their meaning. */
const UNREAD = /\d|\b(?:after|before|ago|next|last|past|half|quarter|days?|weeks?|months?|years?)\b/i;
const NO_DAY = /^(?:this|next|last) week$|weekend/i;
const PAST = /last|past|previous|letzt|vorig|vergangen|dernier|pasad|passad|scors|afgelopen/i;

/** The one date or time in some words, such as "3 March 2026" or "tomorrow at 5pm". */
export async function readDate(words: string, kind: DateKind, options: ReadingOptions): Promise<Reading> {
  if (matchesPattern(`^(?:${FORMAT_PATTERNS.get(kind)})$`, words)) return { json: JSON.stringify(words) };
  const { locale } = options;
  const parsers = await dateParsers(locale);
  const readAt = (now: Now): Reading => readWith(parsers, words, kind, now, locale);

  const now = readNow(options.now);
  if (now) return readAt(now);
  const [one, other] = ANY_DAYS.map((instant) => readAt({ instant }));
  if (one.json === other.json && one.doubt === other.doubt) return one;
  return { doubt: "it depends on the present date, which the option `now` gives" };
}

/** For the locale's language, if chrono knows it, and for English. */
export async function dateParsers(locale: string | undefined): Promise<Chrono[]> {
  const chrono = await import("chrono-node");
  const own: Chrono | undefined = locale && Object(chrono)[new Intl.Locale(locale).language]?.casual;
  return [...new Set([own ?? chrono.casual, chrono.casual])];
}

function readWith(parsers: Chrono[], words: string, kind: DateKind, now: Now, locale?: string): Reading {
  const reference = { instant: now.instant, timezone: now.offsetAt?.(now.instant.getTime()) ?? 0 };
  const today = new Date(now.instant.getTime() + reference.timezone * MINUTE).toISOString().slice(0, 10);
  const days = withIsoDays(withPlainHour(words, kind), locale, Number.parseInt(today, 10));
  const { text } = days;
  const isWhole = ([first, second]: ParsedResult[]): boolean =>
    first !== undefined && !second && !first.end && !UNREAD.test(text.replace(first.text, " "));
  const parser = parsers.find((each) => isWhole(each.parse(text, reference)));
  const noun = kind === "time" ? "time" : "date";
  if (!parser) {
    const [first, second] = parsers[0].parse(text, reference);
    if (second || first?.end) return { doubt: `it holds more than one ${noun}` };
    const hint =
      first || locale || !/\p{L}/u.test(text)
        ? ""
        : " in English, and the option `locale` names no other language";
    return { doubt: `it is not a plain ${noun}${hint}` };
  }

  const [{ start: nearest, text: read }] = parser.parse(text, reference);
  const has = (part: Component): boolean => nearest.isCertain(part);
  // A weekday or an hour alone is the next one.
  const isOpen = !has("month") && !PAST.test(read);
  const start = isOpen ? parser.parse(text, reference, { forwardDate: true })[0].start : nearest;
  const namesDay = has("day") || has("weekday") || (!has("month") && !has("year") && has("hour"));
  if (kind !== "time" && (!namesDay || NO_DAY.test(read))) return { doubt: "it names no day" };
  // Of "tomorrow morning", only chrono knows the hour.
  const isVague = [...start.tags()].some((tag) => /morning|afternoon|evening|night/.test(tag));
  if (kind !== "date" && !has("hour") && (kind === "time" || isVague)) return { doubt: "it names no hour" };

  const isRelative = [...start.tags()].some((tag) => /relative|now/.test(tag));
  const clock = clockOf(start);
  const day = new Date(clock).toISOString().slice(0, 10);
  if (has("day") && has("weekday") && !isRelative && new Date(clock).getUTCDay() !== start.get("weekday"))
    return { doubt: `${day} is another day of the week` };
  const isToday = !has("day") && has("weekday") && day === today;
  const isDayOpen = days.lacksYear || (has("month") && !has("year")) || clock !== clockOf(nearest) || isToday;
  const doubt = days.doubt === undefined ? {} : { doubt: days.doubt };
  if (kind === "date") return { json: `"${day}"`, isFilledIn: isDayOpen, ...doubt };

  // chrono gives "in 2 hours" the reference's offset, which is a stand-in where `now` has none.
  const isZoned = has("timezoneOffset") && !isRelative;
  const inZone = now.offsetAt && offsetOnClock(now.offsetAt, clock);
  const offset = has("timezoneOffset") ? Number(start.get("timezoneOffset")) : (inZone ?? 0);
  const time = new Date(clock).toISOString().slice(11, 19) + offsetText(offset);
  const isTimeOpen = !has("hour") || lacksHalfOfDay(start, read, locale) || !(isZoned || now.offsetAt);
  if (kind === "time") return { json: `"${time}"`, isFilledIn: isTimeOpen };
  return { json: `"${day}T${time}"`, isFilledIn: isDayOpen || isTimeOpen, ...doubt };
}

/** chrono reads an hour only in digits, and a bare one only after "at". */
function withPlainHour(words: string, kind: DateKind): string {
  const text = words.replace(/\s+/g, " ").trim();
  const last = cardinalsIn(text.toLowerCase()).at(-1);
  const [before, after] = [
    text.slice(0, last?.index),
    text.slice((last?.index ?? 0) + (last?.[0].length ?? 0)),
  ];
  const isHour = last && (kind === "time" || /\bat $/i.test(before) || /^ (?:[ap]\.?m|o.clock)/i.test(after));
  const plain = isHour ? before + (cardinalMeant(last[0])[0] ?? last[0]) + after : text;
  return kind === "time" && /^\d\d?(?:\.\d\d)?$/.test(plain) ? `at ${plain}` : plain;
}

/** The time on the clock, as if it were UTC. A day without an hour begins at midnight. */
function clockOf(parts: ParsedComponents): number {
  const get = (part: Component): number => parts.get(part) ?? 0;
  const time = parts.isCertain("hour") ? [get("hour"), get("minute"), get("second")] : [];
  return Date.UTC(get("year"), get("month") - 1, get("day"), ...time);
}

/** "At 5" is read as 05:00, which is open to doubt unless the locale counts 24 hours. */
function lacksHalfOfDay(parts: ParsedComponents, words: string, locale = "en"): boolean {
  const hour = Number(parts.get("hour"));
  if (parts.isCertain("meridiem") || hour < 1 || hour > 11 || /(?<![\d:+-])0\d[:.]\d\d|\dT\d/.test(words))
    return false;
  const { hour12 } = new Intl.DateTimeFormat(locale, { hour: "numeric" }).resolvedOptions();
  return hour12 === true || !/\d[:.]\d\d/.test(words);
}

function offsetText(minutes: number): string {
  if (minutes === 0) return "Z";
  return (minutes < 0 ? "-" : "+") + new Date(Math.abs(minutes) * MINUTE).toISOString().slice(11, 16);
}
