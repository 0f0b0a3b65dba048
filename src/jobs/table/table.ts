/** How a CSV file is spelt. */
export interface CsvStyle {
  readonly delimiter: string;
  readonly newline: string;
  readonly encoding: "utf-8" | "utf-16le" | "utf-16be";
  readonly hasByteOrderMark: boolean;
  /** Whether the file opens with Excel's `sep=;`. */
  readonly hasSeparatorLine: boolean;
  readonly decimalMark: "." | ",";
}

export const PLAIN_CSV: CsvStyle = {
  delimiter: ",",
  newline: "\n",
  encoding: "utf-8",
  hasByteOrderMark: false,
  hasSeparatorLine: false,
  decimalMark: ".",
};

/** Without the mark, Excel reads UTF-8 as the system's code page. */
export const EXCEL_CSV: CsvStyle = { ...PLAIN_CSV, newline: "\r\n", hasByteOrderMark: true };

/** A number with a spreadsheet's format. A date is its count of days, in the 1900 system. */
export interface FormattedNumber {
  readonly value: number;
  readonly format: string;
}

/** A cell for a workbook. It is JSON, so that a job can log it. */
export type TypedCell = string | number | boolean | null | FormattedNumber;

/** A row that is not empty. `number` counts empty ones too, as a spreadsheet does. */
export interface TableRow {
  readonly number: number;
  readonly cells: readonly string[];
  /** The cells for a CSV file, where they differ: text that was no formula must not become one. */
  readonly csvCells?: readonly string[];
  /** The cells for a workbook, where the file tells their types. */
  readonly typedCells?: readonly TypedCell[];
}

export interface Table {
  readonly header: TableRow;
  readonly style: CsvStyle;
  /** What the user should know of how the file was read. */
  readonly notes: readonly string[];
  /** The rows below the header. Each call reads them anew. */
  rows(): AsyncIterable<TableRow> | Iterable<TableRow>;
}

export function isBlank(cell: string): boolean {
  return cell.trim() === "";
}

/** Names are the same whatever their letter case and spacing. */
export function foldName(name: string): string {
  return name.normalize().trim().replace(/\s+/g, " ").toLowerCase();
}
