import { InvalidArgumentError } from "../../core/errors.ts";
import { MAX_EMPTY_COLUMNS } from "../../core/limits.ts";
import type { TextFile } from "../../core/text-file.ts";
import { asText } from "../table/cells.ts";
import { findHeader, takeSample } from "../table/find-header.ts";
import { EXCEL_CSV, foldName, isBlank, type Table, type TableRow } from "../table/table.ts";
import { type SparseRow, sheetRows } from "./sheet-rows.ts";
import { readWorkbook, type Sheet, type Workbook } from "./workbook.ts";

/** A zip file, and the container of `.xls` and of workbooks with a password. */
const SIGNATURES = ["504b0304", "d0cf11e0"];

export function isWorkbook({ start }: TextFile): boolean {
  return SIGNATURES.includes(start.toString("hex", 0, 4));
}

/** Reads a sheet as a stream. The default is the first visible one that has the wanted column names. */
export async function openXlsx(file: TextFile, names: readonly string[], wanted?: string): Promise<Table> {
  const workbook = await readWorkbook(file);
  const { sheet, notes } =
    wanted === undefined
      ? await chooseSheet(workbook, names)
      : { sheet: findSheet(workbook.sheets, wanted), notes: [] };

  const used = new Set<number>();
  for await (const { cells } of sheetRows(workbook, sheet))
    for (const column of cells.keys()) used.add(column);
  const width = Math.max(-1, ...used) + 1;
  const isSparse = width - used.size > MAX_EMPTY_COLUMNS;
  if (isSparse)
    notes.push(`The sheet's ${(width - used.size).toLocaleString("en")} empty columns are left out.`);
  // A stored job's digest covers the empty cells too, so every row has the sheet's whole width.
  const columns = isSparse ? [...used].sort((one, other) => one - other) : [...Array(width).keys()];
  const all = (): AsyncIterable<TableRow> => tableRows(workbook, sheet, columns);
  const { header, notes: headerNotes } = findHeader(await takeSample(all()), names);

  async function* rows(): AsyncGenerator<TableRow> {
    for await (const row of all()) if (row.number > header.number) yield row;
  }
  return { header, style: EXCEL_CSV, notes: [...notes, ...headerNotes], rows };
}

async function chooseSheet(
  workbook: Workbook,
  names: readonly string[],
): Promise<{ sheet: Sheet; notes: string[] }> {
  const { sheets } = workbook;
  const visible = visibleIn(sheets);
  const filled: { sheet: Sheet; matches: number }[] = [];
  for (const sheet of visible) {
    const sample = await takeSample(tableRows(workbook, sheet));
    if (sample.length > 0) filled.push({ sheet, matches: findHeader(sample, names).matches });
  }
  const sheet = filled.sort((one, other) => other.matches - one.matches)[0]?.sheet ?? visible[0];
  const choice = `Reading the sheet ${JSON.stringify(sheet.name)} of ${listOf(sheets)}. Choose another with --sheet.`;
  return { sheet, notes: filled.length > 1 || visible.length < sheets.length ? [choice] : [] };
}

/** A number counts the tabs that the user sees. */
function findSheet(sheets: readonly Sheet[], wanted: string): Sheet {
  const found =
    sheets.find(({ name }) => foldName(name) === foldName(wanted)) ?? visibleIn(sheets)[Number(wanted) - 1];
  if (found) return found;
  throw new InvalidArgumentError(
    `There is no sheet ${JSON.stringify(wanted)}. The sheets are ${listOf(sheets)}.`,
  );
}

function visibleIn(sheets: readonly Sheet[]): readonly Sheet[] {
  const visible = sheets.filter(({ isHidden }) => !isHidden);
  return visible.length > 0 ? visible : sheets;
}

function listOf(sheets: readonly Sheet[]): string {
  return sheets.map(({ name, isHidden }) => JSON.stringify(name) + (isHidden ? " (hidden)" : "")).join(", ");
}

/** Without `columns`, a row has only its own cells. */
async function* tableRows(
  workbook: Workbook,
  sheet: Sheet,
  columns?: readonly number[],
): AsyncGenerator<TableRow> {
  for await (const sparse of sheetRows(workbook, sheet)) {
    const row = rowOf(sparse, columns ?? [...sparse.cells.keys()]);
    if (!row.cells.every(isBlank)) yield row;
  }
}

function rowOf({ number, cells: found }: SparseRow, columns: readonly number[]): TableRow {
  const cells = columns.map((column) => found.get(column)?.text ?? "");
  const typedCells = columns.map((column) => found.get(column)?.typed ?? null);
  const isText = (at: number): boolean => found.get(columns[at])?.isText === true;
  const csvCells = cells.map((cell, at) => (isText(at) ? asText(cell) : cell));
  return { number, cells, csvCells, typedCells };
}
