import { stringifyExactJson } from "../../core/exact-json.ts";
import { shownConfidence } from "../table/cells.ts";
import type { CsvStyle, TypedCell } from "../table/table.ts";

export const DATE = "yyyy-mm-dd";
export const DATE_AND_TIME = "yyyy-mm-dd hh:mm:ss";

/** Excel keeps 15 digits of a number. */
const LEAST_ROUNDED = 1e15;
/** With no format, Excel shows a number from here on as 1E+11. */
const LEAST_ABRIDGED = 1e11;
const DAYS_BEFORE_1970 = 25_569;
/** Spreadsheets disagree about the days before 1 March 1900. */
const FIRST_SURE_DAY = 61;
const MS_PER_DAY = 86_400_000;

/** A whole number that Excel would round is text. */
export function numberCell(value: number): TypedCell {
  const size = Math.abs(value);
  if (!Number.isFinite(value) || (Number.isInteger(value) && size >= LEAST_ROUNDED)) return String(value);
  return Number.isInteger(value) && size >= LEAST_ABRIDGED ? { value, format: "0" } : value;
}

/** A JSON value as a cell. A string stays text unless it is a date, and an array or an object is JSON. */
export function typedValue(value: unknown): TypedCell {
  if (value === undefined || value === null) return null;
  if (typeof value === "string") return dateCell(value) ?? value;
  if (typeof value === "number") return numberCell(value);
  return typeof value === "boolean" ? value : stringifyExactJson(value);
}

export function typedConfidence(confidence: number): TypedCell {
  return { value: shownConfidence(confidence), format: "0.0000" };
}

/** A cell of CSV gets a type only if it then shows the same text. So `00501` stays text. */
export function typedText(text: string, { decimalMark, delimiter }: CsvStyle): TypedCell {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  const [number, whole, mark = decimalMark, fraction = ""] =
    /^-?(0|[1-9]\d*)(?:([.,])(\d+))?$/.exec(text) ?? [];
  if (number === undefined) return dateCell(text) ?? text;
  const mayBeThousands = fraction.length === 3 && delimiter !== "," && decimalMark === ".";
  if (mark !== decimalMark || mayBeThousands || (whole + fraction).length > 15 || text === "-0") return text;
  const value = Number(text.replace(",", "."));
  return fraction === "" ? numberCell(value) : { value, format: `0.${"0".repeat(fraction.length)}` };
}

/** A day or a moment in ISO form. One with a time zone stays text, since a workbook has none. */
export function dateCell(text: string): TypedCell | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d))?$/.exec(text) ?? [];
  if (day === undefined) return undefined;
  const date = new Date(`${day}T${time ?? "00:00:00"}Z`);
  const value = date.getTime() / MS_PER_DAY + DAYS_BEFORE_1970;
  // A day such as 30 February would be moved into March.
  if (!(value >= FIRST_SURE_DAY) || !date.toISOString().startsWith(day)) return undefined;
  return { value, format: time === undefined ? DATE : DATE_AND_TIME };
}
