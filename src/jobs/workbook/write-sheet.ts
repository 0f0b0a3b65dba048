import { MAX_CELL_CHARACTERS, MAX_SHEET_COLUMNS, MAX_SHEET_ROWS } from "../../core/limits.ts";
import { OutputFileError } from "../errors.ts";
import { asText } from "../table/cells.ts";
import type { TypedCell } from "../table/table.ts";
import type { SheetStyles, Style } from "./sheet-styles.ts";
import { escapeXml, XML_START } from "./write-xml.ts";

export interface SheetRow {
  readonly cells: readonly TypedCell[];
  /** A row to review gets a colour. */
  readonly isMarked: boolean;
}

export interface SheetContent {
  readonly headings: readonly string[];
  readonly rows: AsyncIterable<SheetRow>;
  /** Tells the user of texts that were too long for a cell. */
  readonly note: (text: string) => void;
}

/** In characters. A date with its time fits, where a narrower column would show ####. */
const COLUMN_WIDTH = 20;
const FROZEN_HEADER =
  '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>';

/** Throws unless a sheet has room for so many rows below its header. */
export function checkSheetSize(rows: number, columns: number): void {
  if (rows < MAX_SHEET_ROWS && columns <= MAX_SHEET_COLUMNS) return;
  throw new OutputFileError(
    `A sheet holds ${MAX_SHEET_ROWS} rows of ${MAX_SHEET_COLUMNS} columns, and the results need more. Name a .csv file.`,
  );
}

/** A sheet's XML, a row at a time. No cell has a formula, so no text can run as one. */
export async function* sheetXml(
  { headings, rows, note }: SheetContent,
  styles: SheetStyles,
  namespace: string,
): AsyncGenerator<string> {
  const letters = headings.map((_, column) => lettersOf(column));
  let [number, cut, firstCut] = [0, 0, ""];

  function cellXml(cell: TypedCell, address: string, style: Style): string {
    const start = (own?: Style): string => `<c r="${address}" s="${styles.indexOf({ ...style, ...own })}"`;
    if (cell === null || cell === "") return style.isMarked ? `${start()}/>` : "";
    if (typeof cell === "boolean") return `${start()} t="b"><v>${Number(cell)}</v></c>`;
    if (typeof cell === "number") return `${start()}><v>${cell}</v></c>`;
    if (typeof cell === "object") return `${start({ format: cell.format })}><v>${cell.value}</v></c>`;
    const isLong = cell.length > MAX_CELL_CHARACTERS;
    if (isLong && cut++ === 0) firstCut = address;
    const text = escapeXml(isLong ? `${cell.slice(0, MAX_CELL_CHARACTERS - 1)}…` : cell);
    const staysText = asText(cell) !== cell || /^\d/.test(cell);
    return `${start({ staysText })} t="inlineStr"><is><t xml:space="preserve">${text}</t></is></c>`;
  }

  function rowXml(cells: readonly TypedCell[], style: Style): string {
    checkSheetSize(number++, cells.length);
    return `<row r="${number}">${cells.map((cell, at) => cellXml(cell, letters[at] + number, style)).join("")}</row>`;
  }

  const widths = `<cols><col min="1" max="${headings.length}" width="${COLUMN_WIDTH}" customWidth="1"/></cols>`;
  yield `${XML_START}<worksheet xmlns="${namespace}">${FROZEN_HEADER}${widths}<sheetData>`;
  yield rowXml(headings, { isHeading: true });
  for await (const { cells, isMarked } of rows) yield rowXml(cells, { isMarked });
  yield `</sheetData><autoFilter ref="A1:${letters.at(-1)}${number}"/></worksheet>`;
  if (cut === 0) return;
  const where = cut === 1 ? firstCut : `${firstCut} and ${cut - 1} more`;
  note(
    `warning: A cell holds ${MAX_CELL_CHARACTERS} characters, so the text is cut in ${where}. A .csv output keeps it whole.`,
  );
}

function lettersOf(column: number): string {
  return (
    (column < 26 ? "" : lettersOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26))
  );
}
