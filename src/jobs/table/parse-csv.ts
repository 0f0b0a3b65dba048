import { finished } from "node:stream/promises";
import { MAX_CSV_CELLS } from "../../core/limits.ts";
import { isBlank, type TableRow } from "./table.ts";

/** The end of a row cannot be found, so nothing after it can be read. */
export class MalformedCsv extends Error {}

/** Streams the rows that are not empty. The rows before a malformed one are yielded first. */
export async function* parseCsv(
  text: AsyncIterable<string>,
  delimiter: string,
  maxRowBytes = 0,
): AsyncGenerator<TableRow> {
  const [{ parse }, { parse: parseStrictly }] = await Promise.all([
    import("csv-parse"),
    import("csv-parse/sync"),
  ]);
  const ready: { record: string[]; raw: string }[] = [];
  let number = 0;
  const parser = parse({
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    // Excel takes a quote inside a cell, as in 5" disk, for text.
    relax_quotes: true,
    max_record_size: maxRowBytes,
    raw: true,
    // Taken here, since a stream drops the records in its buffer when it fails.
    on_record: (parsed) => void ready.push(parsed as unknown as (typeof ready)[number]),
  });
  const ended = finished(parser.resume()).catch((error: unknown) => error);

  const unclosed = (row: number): MalformedCsv =>
    new MalformedCsv(`A cell in row ${row} starts with a quote that is not closed.`);

  const tooLong = (): MalformedCsv =>
    new MalformedCsv(`Row ${number + 1} has over ${maxRowBytes} bytes, or a quote that is not closed.`);

  /** A stray opening quote is closed by the next quote, rows later, and would swallow the rows between. */
  function swallowsRows(cells: readonly string[], raw: string): boolean {
    if (!cells.some((cell) => cell.startsWith('"') && /[\r\n]/.test(cell))) return false;
    try {
      parseStrictly(raw, { delimiter, relax_column_count: true });
      return false;
    } catch (error) {
      return Object(error).code === "CSV_INVALID_CLOSING_QUOTE";
    }
  }

  function* flush(error: unknown): Generator<TableRow> {
    for (const { record: cells, raw } of ready.splice(0)) {
      number++;
      if (swallowsRows(cells, raw)) throw unclosed(number);
      if (maxRowBytes > 0 && cells.length > MAX_CSV_CELLS)
        throw new MalformedCsv(`Row ${number} has over ${MAX_CSV_CELLS} cells.`);
      if (!cells.every(isBlank)) yield { number, cells };
    }
    if (!error) return;
    throw Object(error).code === "CSV_MAX_RECORD_SIZE" ? tooLong() : unclosed(number + 1);
  }

  try {
    // The library's limit counts only what is inside the cells, and so not a row of delimiters.
    let unfinished = 0;
    for await (const piece of text) {
      const error = await new Promise((done) => parser.write(piece, done));
      unfinished = ready.length > 0 ? 0 : unfinished + piece.length;
      yield* flush(error);
      if (maxRowBytes > 0 && unfinished > maxRowBytes) throw tooLong();
    }
    parser.end();
    yield* flush(await ended);
  } finally {
    parser.destroy();
  }
}
