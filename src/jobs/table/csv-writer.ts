import type { CsvStyle } from "./table.ts";

/** Turns rows into the bytes of a CSV file. It writes cells as they are: see `cellOf` for a model's values. */
export interface CsvWriter {
  readonly style: CsvStyle;
  /** The start of a file: the byte-order mark and the `sep=` line, if the style has them, and the header. */
  head(headings: readonly string[]): Buffer;
  row(cells: readonly string[]): Buffer;
}

export async function csvWriter(style: CsvStyle): Promise<CsvWriter> {
  const { stringify } = await import("csv-stringify/sync");
  const { delimiter, newline, hasByteOrderMark, hasSeparatorLine } = style;
  // Left alone, the library quotes only the line break of this style.
  const options = { delimiter, record_delimiter: newline, quoted_match: /[\r\n]/ };
  const opening = (hasByteOrderMark ? "\ufeff" : "") + (hasSeparatorLine ? `sep=${delimiter}${newline}` : "");
  return {
    style,
    head: (headings) => encode(opening + stringify([headings], options), style),
    row: (cells) => encode(stringify([cells], options), style),
  };
}

export function encode(text: string, { encoding }: CsvStyle): Buffer {
  if (encoding === "utf-8") return Buffer.from(text);
  const bytes = Buffer.from(text, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
