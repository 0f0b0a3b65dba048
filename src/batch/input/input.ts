import type { CsvStyle, TypedCell } from "../../jobs/table/table.ts";
import type { Row } from "../rows.ts";

export interface InputOptions {
  /** A request with `{column}` in it. Default: the column or member `prompt`. */
  readonly prompt?: string | undefined;
  /** A workbook's sheet, by name or by number. */
  readonly sheet?: string | undefined;
  /** Whether the output repeats each row's cells. Otherwise it has the row's id. */
  readonly keepsCells: boolean;
  readonly note: (text: string) => void;
}

/** A row, with the cells that a CSV output or a workbook repeats: one for each of the input's columns. */
export type InputRow = Row & { readonly cells: readonly string[]; typedCells(): readonly TypedCell[] };

/** A file of rows in any format, which has been read through once and found usable. */
export interface Input {
  /** A hash of the decoded rows, so saving the file again with CRLF does not change it. */
  readonly digest: string;
  readonly rowCount: number;
  readonly headings: readonly string[];
  /** The headings as cells of CSV. */
  readonly columns: readonly string[];
  readonly style: CsvStyle;
  /** Each call reads the file anew, and throws at a row that has changed. */
  rows(): AsyncIterable<InputRow>;
}
