import type * as Numfmt from "numfmt";
import type { TypedCell } from "../table/table.ts";
import { DATE, DATE_AND_TIME, numberCell } from "./typed-cells.ts";

/** A cell as a prompt shows it, and as another workbook holds it. */
export interface ReadCell {
  readonly text: string;
  readonly typed: TypedCell;
  /** Whether the file chose the characters, which could then spell a formula. */
  readonly isText?: boolean;
}

/** Reads a number, given with the digits that the file has for it. */
export type NumberReader = (value: number, digits: string) => ReadCell;

type Library = typeof Numfmt;

/** Excel shows no more. Further digits are the noise of binary fractions. */
const DIGITS_SHOWN = 15;
const DAYS_BEFORE_1904 = 1462;
const DAYS_BEFORE_10000 = 2_958_466;
/** Under a time of day, fewer days than this come from adding up hours, and are no date. */
const DAYS_IN_A_SUM = 366;
const TIME = "hh:mm:ss";

/** Gives the reader for a format's code, or for the id of a built-in one. */
export async function numberReaders(isFrom1904: boolean): Promise<(format: string | number) => NumberReader> {
  const library = await import("numfmt");
  const readers = new Map<string | number, NumberReader>();
  return (format) => {
    const reader = readers.get(format) ?? readerFor(codeOf(format, library), isFrom1904, library);
    readers.set(format, reader);
    return reader;
  };
}

function codeOf(format: string | number, { getFormatFromId, isValidFormat }: Library): string {
  const code = typeof format === "string" ? format : getFormatFromId(format);
  return code && isValidFormat(code) ? code : "General";
}

function readerFor(code: string, isFrom1904: boolean, library: Library): NumberReader {
  const tokens = library.tokenize(code);
  const { type, isDate } = library.getFormatInfo(code);
  const shape = shapeOf(tokens, library);
  if (isDate) {
    const fraction = /\.0{1,3}/.exec(shape)?.[0] ?? "";
    const unit = tokens.find((token) => token.type === library.TOKEN_DURATION);
    if (!unit) return dateReader(type === "time", fraction, isFrom1904, library);
    return durationReader(/h/i.test(String(unit.value)) ? `[hh]:mm:ss${fraction}` : code, library);
  }
  // Zeros in front, or a dash between digits, make a label of a number: a postcode, a phone or a part.
  const isLabel = type === "number" && /^[^.,]*(0x*[0#]|#-[0#]|0-[0#])/.test(shape);
  if (isLabel) return labelReader(code, shape, library);
  return (value, digits) => plain(value, digits, type === "general" || type === "text" ? undefined : code);
}

/** The first section of a format, as its digits' signs, `.`, `,` and `-`, with an `x` for all else. */
function shapeOf(tokens: ReturnType<Library["tokenize"]>, library: Library): string {
  const { TOKEN_BREAK, TOKEN_ZERO, TOKEN_HASH, TOKEN_POINT, TOKEN_GROUP } = library;
  const signs: readonly string[] = [TOKEN_ZERO, TOKEN_HASH, TOKEN_POINT, TOKEN_GROUP];
  const end = tokens.findIndex(({ type }) => type === TOKEN_BREAK);
  return tokens
    .slice(0, end < 0 ? undefined : end)
    .map(({ type, value }) => (signs.includes(type) || value === "-" ? value : "x"))
    .join("");
}

function plain(value: number, digits: string, format?: string): ReadCell {
  const exact = Number.isInteger(value) && !Number.isSafeInteger(value) ? wholeDigits(digits) : undefined;
  if (exact !== undefined) return { text: exact, typed: exact };
  const text = String(Number.isInteger(value) ? value : Number(value.toPrecision(DIGITS_SHOWN)));
  const typed = numberCell(value);
  return { text, typed: format === undefined || typeof typed === "string" ? typed : { value, format } };
}

/** A long whole number with the file's own digits, which a double would round. */
function wholeDigits(digits: string): string | undefined {
  const [, whole, fraction = "", exponent = "0"] =
    /^(-?\d+)(?:\.(\d*?)0*)?(?:e\+?0*(1?\d|20))?$/i.exec(digits) ?? [];
  if (whole === undefined || fraction.length > Number(exponent)) return undefined;
  return BigInt(whole + fraction.padEnd(Number(exponent), "0")).toString();
}

function labelReader(code: string, shape: string, { format }: Library): NumberReader {
  return (value, digits) => {
    const unformatted = plain(value, digits);
    if (value < 0) return unformatted;
    const text =
      value > Number.MAX_SAFE_INTEGER
        ? unformatted.text.padStart(/0*/.exec(shape)?.[0].length ?? 0, "0")
        : format(code, value, { nbsp: false }).trim();
    // A format that rounds the value does not make a label of it.
    return Number.isInteger(value) || Number(text) === value
      ? { text, typed: text, isText: true }
      : unformatted;
  };
}

function durationReader(code: string, { format }: Library): NumberReader {
  return (value, digits) => {
    if (Math.abs(value) >= DAYS_BEFORE_10000) return plain(value, digits);
    const length = format(code, Math.abs(value), { nbsp: false }).trim();
    const text = value < 0 ? `-${length}` : length;
    // The 1900 system cannot show a negative time.
    return { text, typed: value < 0 ? text : { value, format: code }, isText: /[^\d:.]/.test(length) };
  };
}

/** Dates are written the ISO way whatever their format, since 03/02 means two things. */
function dateReader(isTime: boolean, fraction: string, isFrom1904: boolean, library: Library): NumberReader {
  const duration = durationReader(`[hh]:mm:ss${fraction}`, library);
  const show = (value: number, format: string): ReadCell => {
    const text = library.format(format, value, { nbsp: false });
    return { text, typed: value < 0 ? text : { value, format } };
  };
  return (value, digits) => {
    if (isTime && value < 0) return duration(value, digits);
    if (isTime && value < DAYS_IN_A_SUM) return show(value, TIME + fraction);
    const days = isFrom1904 ? value + DAYS_BEFORE_1904 : value;
    if (days >= 0 && days < 1) return show(days, TIME + fraction);
    const whole = show(days, DATE_AND_TIME + fraction);
    if (!/^\d{4}-/.test(whole.text)) return plain(value, digits);
    return / 00:00:00(\.0+)?$/.test(whole.text) ? show(Math.round(days), DATE) : whole;
  };
}
