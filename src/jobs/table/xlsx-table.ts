import { InvalidArgumentError, reasonOf } from "../../core/errors.ts";
import { type TextFile, unreadable } from "../../core/text-file.ts";
import { asText } from "./cells.ts";
import { findHeader, SAMPLE_ROWS } from "./find-header.ts";
import { EXCEL_CSV, foldName, isBlank, type Table, type TableRow } from "./table.ts";

interface Sheet {
  readonly sheet: string;
  readonly data: readonly (readonly unknown[])[];
}

const MAX_WORKBOOK_BYTES = 50 * 2 ** 20;
/** A zip file, and the container of `.xls` and of workbooks with a password. */
const SIGNATURES = ["504b0304", "d0cf11e0"];
/** Excel shows no more. Further digits are the noise of binary fractions. */
const DIGITS_SHOWN = 15;

export function isWorkbook({ start }: TextFile): boolean {
  return SIGNATURES.includes(start.toString("hex", 0, 4));
}

/** Reads a workbook whole. The default sheet is the first that has the wanted column names. */
export async function openXlsx(file: TextFile, names: readonly string[], wanted?: string): Promise<Table> {
  const sheets = await readSheets(file);
  const tables = (wanted === undefined ? sheets : [findSheet(sheets, wanted)]).map(({ sheet, data }) => {
    const rows = data.map(rowOf).filter(({ cells }) => !cells.every(isBlank));
    return { sheet, rows, ...findHeader(rows.slice(0, SAMPLE_ROWS), names) };
  });
  const filled = tables.filter(({ rows }) => rows.length > 0);
  const [{ sheet, rows, header, notes } = tables[0]] = filled.sort(
    (one, other) => other.matches - one.matches,
  );
  const choice = `Reading the sheet ${JSON.stringify(sheet)} of ${listOf(sheets)}. Choose another with --sheet.`;
  return {
    header,
    style: EXCEL_CSV,
    notes: filled.length > 1 ? [choice, ...notes] : notes,
    rows: () => rows.filter(({ number }) => number > header.number),
  };
}

async function readSheets(file: TextFile): Promise<Sheet[]> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file.bytes()) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_WORKBOOK_BYTES) {
      throw unreadable(file.path, `A workbook may have ${MAX_WORKBOOK_BYTES / 2 ** 20} MiB. Save it as CSV.`);
    }
  }
  const { default: readWorkbook } = await import("read-excel-file/node");
  try {
    const sheets = await readWorkbook(Buffer.concat(chunks), { trim: false });
    if (sheets.length === 0) throw new Error("It has no sheet");
    return sheets;
  } catch (cause) {
    throw unreadable(file.path, `Save it as CSV, or as .xlsx with no password (${reasonOf(cause)}).`, cause);
  }
}

function findSheet(sheets: readonly Sheet[], wanted: string): Sheet {
  const found =
    sheets.find(({ sheet }) => foldName(sheet) === foldName(wanted)) ?? sheets[Number(wanted) - 1];
  if (found) return found;
  throw new InvalidArgumentError(
    `There is no sheet ${JSON.stringify(wanted)}. The sheets are ${listOf(sheets)}.`,
  );
}

function listOf(sheets: readonly Sheet[]): string {
  return sheets.map(({ sheet }) => JSON.stringify(sheet)).join(", ");
}

function rowOf(values: readonly unknown[], index: number): TableRow {
  const cells = values.map(textOf);
  const csvCells = cells.map((cell, at) => (typeof values[at] === "string" ? asText(cell) : cell));
  return { number: index + 1, cells, csvCells };
}

function textOf(value: unknown): string {
  if (value instanceof Date) return dateText(value);
  if (typeof value === "boolean") return value ? "TRUE" : "FALSE";
  if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
  return String(Number(value.toPrecision(DIGITS_SHOWN)));
}

/** A workbook's dates have no time zone, and the library gives them as UTC. A time alone falls before 1900. */
function dateText(date: Date): string {
  const rounded = new Date(Math.round(date.getTime() / 1000) * 1000);
  if (Number.isNaN(rounded.getTime())) return "#NUM!";
  const [day, time] = rounded.toISOString().split(/[T.]/);
  if (rounded.getUTCFullYear() < 1900) return time;
  return time === "00:00:00" ? day : `${day} ${time}`;
}
