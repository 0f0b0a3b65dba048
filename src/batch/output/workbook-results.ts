import type { Run } from "../../jobs/job.ts";
import { distinctNames } from "../../jobs/table/fields.ts";
import { checkSheetSize, type SheetRow } from "../../jobs/workbook/write-sheet.ts";
import { workbookBytes } from "../../jobs/workbook/write-workbook.ts";
import type { Input, InputRow } from "../input/input.ts";
import type { Counted } from "../job/ledger.ts";
import type { ResultColumns } from "./result-columns.ts";
import { isDoubtful, type MarkedResult } from "./result-format.ts";

/** A row as the job's log holds it. */
export interface LoggedRow extends SheetRow {
  readonly outcome: Counted;
}

/** The input's columns, and then the results'. A workbook cannot be appended to, so it is made from the job's log. */
export class WorkbookResults {
  /** The headings of the added columns. */
  readonly headings: readonly string[];

  constructor(
    private readonly input: Input,
    private readonly columns: ResultColumns,
  ) {
    this.headings = distinctNames(columns.names, input.headings);
    checkSheetSize(input.rowCount, input.headings.length + this.headings.length);
  }

  rowOf(result: MarkedResult, row: InputRow): LoggedRow {
    const { review } = result;
    return {
      cells: [...row.typedCells(), ...this.columns.typedCellsOf(result)],
      isMarked: review ?? isDoubtful(result),
      outcome:
        "error" in result ? { error: result.error, review } : { finishReason: result.finishReason, review },
    };
  }

  render(rows: AsyncIterable<LoggedRow>, note: Run["note"]): AsyncIterable<Uint8Array> {
    return workbookBytes({ headings: [...this.input.headings, ...this.headings], rows, note });
  }
}
