import type { Chrono, Component, ParsedResult } from "chrono-node";
import { cardinalMeant, cardinalsIn } from "../../engine/values/numbers.ts";
import { FORMAT_PATTERNS } from "../../patterns/format-patterns.ts";
import { matchesPattern } from "../../patterns/match.ts";
import { withIsoDays } from "./iso-days.ts";
import { MINUTE, type Now, offsetOnClock, readNow } from "./now.ts";
import type { Reading, ReadingOptions, ValueKind } from "./reading.ts";

type DateKind = Exclude<ValueKind, "number">;

const DAY = 24 * 60 * MINUTE;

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
  const present = now.instant.getTime() + reference.timezone * MINUTE;
  const days = withIsoDays(withPlainHour(words, kind), locale, new Date(present).getUTCFullYear());
  const attempts = parsers.map((parser) => parser.parse(days.text, reference));
  const [result] = attempts.find((results) => isWhole(results, days.text)) ?? [];
  if (!result) return { doubt: whyUnread(attempts[0], words, kind, locale) };
  const lack = lackOf(result, kind);
  if (lack) return { doubt: `it names no ${lack}` };

  const { start } = result;
  const { clock, isOpen } = placed(result, present);
  const isRelative = [...start.tags()].some((tag) => /relative|now/.test(tag));
  const [day, hour] = new Date(clock).toISOString().slice(0, 19).split("T");
  if (start.isCertain("weekday") && !isRelative && new Date(clock).getUTCDay() !== start.get("weekday"))
    return { doubt: `${day} is another day of the week` };
  const isDayOpen = isOpen || days.lacksYear;
  const { doubt } = days;
  if (kind === "date") return { json: `"${day}"`, isFilledIn: isDayOpen, doubt };

  // chrono gives "in 2 hours" the reference's offset, which is a stand-in where `now` has none.
  const own = start.isCertain("timezoneOffset") ? start.get("timezoneOffset") : undefined;
  const time = hour + offsetText(own ?? (now.offsetAt ? offsetOnClock(now.offsetAt, clock) : 0));
  const hasZone = now.offsetAt !== undefined || (own !== undefined && !isRelative);
  const isTimeOpen = !hasZone || !start.isCertain("hour") || lacksHalfOfDay(result, locale);
  if (kind === "time") return { json: `"${time}"`, isFilledIn: isTimeOpen };
  return { json: `"${day}T${time}"`, isFilledIn: isDayOpen || isTimeOpen, doubt };
}

function isWhole([first, second]: ParsedResult[], text: string): boolean {
  return first !== undefined && !second && !first.end && !UNREAD.test(text.replace(first.text, " "));
}

function whyUnread([first, second]: ParsedResult[], words: string, kind: DateKind, locale?: string): string {
  const noun = kind === "time" ? "time" : "date";
  if (second || first?.end) return `it holds more than one ${noun}`;
  const mayBeForeign = !first && !locale && /\p{L}/u.test(words);
  return `it is not a plain ${noun}${mayBeForeign ? " in English, and no `locale` names another language" : ""}`;
}

function lackOf({ start, text }: ParsedResult, kind: DateKind): "day" | "hour" | undefined {
  const has = (part: Component): boolean => start.isCertain(part);
  const namesDay = has("day") || has("weekday") || (has("hour") && !has("month") && !has("year"));
  if (kind !== "time" && (!namesDay || NO_DAY.test(text))) return "day";
  // Of "tomorrow morning", only chrono knows the hour.
  const isVague = [...start.tags()].some((tag) => /morning|afternoon|evening|night/.test(tag));
  return kind !== "date" && !has("hour") && (kind === "time" || isVague) ? "hour" : undefined;
}

/**
 * The time on the clock, as if it were UTC, and whether the words could mean another day. A day without an hour begins
 * at midnight, and a weekday or an hour alone is the next one. chrono's own rule for that varies with the system's zone.
 */
function placed({ start, text }: ParsedResult, present: number): { clock: number; isOpen: boolean } {
  const get = (part: Component): number => start.get(part) ?? 0;
  const time = start.isCertain("hour") ? [get("hour"), get("minute"), get("second")] : [];
  const clock = Date.UTC(get("year"), get("month") - 1, get("day"), ...time);
  if (start.isCertain("month")) return { clock, isOpen: !start.isCertain("year") };
  if (clock >= present || PAST.test(text)) return { clock, isOpen: false };
  const isToday = time.length === 0 && clock + DAY > present;
  return { clock: clock + (isToday ? 0 : start.isCertain("weekday") ? 7 * DAY : DAY), isOpen: true };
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

/** "At 5" is read as 05:00, which is open to doubt unless the locale counts 24 hours. */
function lacksHalfOfDay({ start: parts, text: words }: ParsedResult, locale = "en"): boolean {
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
