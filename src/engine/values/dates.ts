import { once } from "../../core/once.ts";

const LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"];

/** The months' names in lower case, whole and short, with their numbers. */
export const monthNames = once((): ReadonlyMap<string, number> => {
  const formats = LANGUAGES.flatMap((language) =>
    (["long", "short"] as const).map(
      (month) => new Intl.DateTimeFormat(language, { month, timeZone: "UTC" }),
    ),
  );
  const named = formats.flatMap((format) =>
    Array.from({ length: 12 }, (_, month) => {
      return [format.format(Date.UTC(2000, month)).toLowerCase().replace(".", ""), month + 1] as const;
    }),
  );
  return new Map(named);
});

const DATE =
  /^(\p{L}+|\d{1,4})(?:st|nd|rd|th|er)?[-./ ]+(?:of |de )?(\p{L}+|\d{1,2})(?:st|nd|rd|th)?[-.,/ ]+(?:de )?(\d{1,4})$/u;
/** It looks ahead, since what only resembles a date may overlap one. */
const DATES = new RegExp(String.raw`(?<![\p{L}\d])(?=(${DATE.source.slice(1, -1)})(?!\d))`, "giu");
const TIME = /^(\d{1,2})(?:[:.](\d\d)(?::(\d\d))?)? ?(?:([ap])\.?m\.?)?$/;

const padded = (number: number | string): string => String(number).padStart(2, "0");

/** Each ISO date that a text can stand for. `04/02/2026` has two, the one with the day first before the other. A year of two digits has no plain meaning. */
export function datesMeant(text: string): string[] {
  const day = text
    .trim()
    .toLowerCase()
    .replace(/[t ]00:00(?::00(?:\.0+)?)?z?$/, "");
  const [, first = "", second = "", third = ""] = DATE.exec(day) ?? /^(\d{4})(\d\d)(\d\d)$/.exec(day) ?? [];
  const orders = /^\d{4}$/.test(first)
    ? [[first, second, third]]
    : [
        [third, second, first],
        [third, first, second],
      ];
  const dates = orders.flatMap(([year, name, date]) => {
    const month = /\d/.test(name) ? Number(name) : (monthNames().get(name) ?? 0);
    const isDate = year.length === 4 && month >= 1 && month <= 12 && Number(date) >= 1 && Number(date) <= 31;
    return isDate ? `${year}-${padded(month)}-${padded(date)}` : [];
  });
  return [...new Set(dates)];
}

/** The whole dates in a text, as it spells them. */
export function datesIn(text: string): string[] {
  return Array.from(text.matchAll(DATES), ([, date]) => date).filter((date) => datesMeant(date).length > 0);
}

/** The usual spellings of a time of day, such as `7:30 pm`, on the 24-hour clock. */
export function timeSpellings(text: string): string[] {
  const [, hour, minute, second = "00", half] =
    TIME.exec(
      text
        .trim()
        .toLowerCase()
        .replace(/^noon$/, "12 pm")
        .replace(/^midnight$/, "12 am"),
    ) ?? [];
  if (half ? Number(hour) > 12 : !minute || !text.includes(":")) return [];
  const short = `${padded(half ? (Number(hour) % 12) + (half === "p" ? 12 : 0) : hour)}:${minute ?? "00"}`;
  return [...(second === "00" ? [short] : []), `${short}:${second}`];
}
