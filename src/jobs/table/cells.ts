import { stringifyExactJson } from "../../core/exact-json.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { CsvStyle } from "./table.ts";

/** Some spreadsheets skip blanks before the sign, and some take its full-width form too. */
const FORMULA_START = /^(?:[\t\r]|[\s\0]*[=+\-@＝＋－＠])/;

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. */
export function asText(text: string): string {
  return FORMULA_START.test(text) ? `'${text}` : text;
}

/** The reverse of `asText`. */
export function fromText(cell: string): string {
  return cell.startsWith("'") && FORMULA_START.test(cell.slice(1)) ? cell.slice(1) : cell;
}

/** A JSON value as a cell, which is never a formula. `null` is empty, and an array or an object is JSON. */
export function cellOf(value: unknown, { decimalMark }: Pick<CsvStyle, "decimalMark">): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "string") return asText(value);
  return typeof value === "number" ? String(value).replace(".", decimalMark) : stringifyExactJson(value);
}

/** JSON pointers as a table names its fields, as in `address.city`. */
export function fieldNames(pointers: readonly string[] = []): string {
  return pointers.map((pointer) => keysOf(pointer).join(".") || "value").join(", ");
}

export function fieldNamesCell(pointers?: readonly string[]): string {
  return asText(fieldNames(pointers));
}

/** Rounded down, so that a row below a threshold never shows the threshold. */
export function shownConfidence(confidence: number): number {
  return Math.floor(confidence * 1e4 + 1e-9) / 1e4;
}

export function confidenceCell(confidence: number, { decimalMark }: Pick<CsvStyle, "decimalMark">): string {
  return shownConfidence(confidence).toFixed(4).replace(".", decimalMark);
}
