import { MAX_ROW_BYTES } from "../../core/limits.ts";
import { type TextFile, unreadable } from "../../core/text-file.ts";
import { type FoundHeader, findHeader, takeSample } from "./find-header.ts";
import { MalformedCsv, parseCsv } from "./parse-csv.ts";
import type { CsvStyle, Table, TableRow } from "./table.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const SEPARATOR_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(\r\n|\r|\n)/i;

/** The start of a file, as one delimiter divides it. */
interface Reading extends FoundHeader {
  readonly delimiter: string;
  readonly sample: readonly TableRow[];
  readonly fault: MalformedCsv | undefined;
}

/** Reads CSV or TSV as a stream. The wanted column names tell the header from a title, and so the delimiter. */
export async function openCsv(file: TextFile, names: readonly string[]): Promise<Table> {
  const start = file.startText;
  // UTF-16 without a byte-order mark passes for UTF-8.
  if (start.slice(0, 4).includes("\0")) throw file.wrongEncoding();
  const [separatorLine = "", declared] = SEPARATOR_LINE.exec(start) ?? [];

  async function* text(): AsyncGenerator<string> {
    let skipped = separatorLine.length;
    for await (const piece of file.text()) {
      yield piece.slice(skipped);
      skipped = 0;
    }
  }

  const usual = /\.(tsv|tab)(\.gz)?$/i.test(file.path) ? new Set(["\t", ...DELIMITERS]) : DELIMITERS;
  const readings: Reading[] = [];
  for (const delimiter of declared ? [declared] : usual)
    readings.push(await readStart(text(), delimiter, names));
  const [best] = readings.sort(byFit);
  if (best.fault) throw unreadable(file.path, best.fault);

  const { header, notes, delimiter } = best;
  const isUnicode = file.encoding.startsWith("utf-");
  const style: CsvStyle = {
    delimiter,
    newline: /\r\n|\r|\n/.exec(start.replace(/"[^"]*"/g, ""))?.[0] ?? "\n",
    // A code page cannot hold all that a model writes. The mark tells Excel of the change.
    encoding: isUnicode ? (file.encoding as CsvStyle["encoding"]) : "utf-8",
    hasByteOrderMark: file.hasMark || file.encoding !== "utf-8",
    hasSeparatorLine: declared !== undefined,
    decimalMark: hasDecimalCommas(best) ? "," : ".",
  };

  async function* rows(): AsyncGenerator<TableRow> {
    try {
      for await (const row of parseCsv(text(), delimiter, MAX_ROW_BYTES))
        if (row.number > header.number) yield row;
    } catch (error) {
      throw error instanceof MalformedCsv ? unreadable(file.path, error) : error;
    }
  }
  return { header, style, notes, rows };
}

async function readStart(
  text: AsyncIterable<string>,
  delimiter: string,
  names: readonly string[],
): Promise<Reading> {
  const sample: TableRow[] = [];
  let fault: MalformedCsv | undefined;
  try {
    await takeSample(parseCsv(text, delimiter, MAX_ROW_BYTES), sample);
  } catch (error) {
    if (!(error instanceof MalformedCsv)) throw error;
    fault = error;
  }
  return { ...findHeader(sample, names), delimiter, sample, fault };
}

/** The best reading has the wanted names, and then the most rows that are divided as its header is. */
function byFit(one: Reading, other: Reading): number {
  const even = ({ header, sample }: Reading): number =>
    sample.filter(({ cells }) => cells.length === header.cells.length).length;
  const divided = (reading: Reading): number => (reading.header.cells.length > 1 ? even(reading) : 0);
  return other.matches - one.matches || divided(other) - divided(one) || even(other) - even(one);
}

/** `1,234` proves nothing, since its comma may set off the thousands. */
function hasDecimalCommas({ delimiter, sample }: Reading): boolean {
  const isDecimal = (cell: string): boolean => /^-?\d[\d.]*,(\d{1,2}|\d{4,})$/.test(cell.trim());
  return delimiter !== "," && sample.some(({ cells }) => cells.some(isDecimal));
}
