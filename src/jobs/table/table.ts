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

/** A row that is not empty. `number` counts empty ones too, as a spreadsheet does. */
export interface TableRow {
  readonly number: number;
  readonly cells: readonly string[];
  /** The cells for a CSV file, where they differ: text that was no formula must not become one. */
  readonly csvCells?: readonly string[];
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
