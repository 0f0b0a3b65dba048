import { parseExactJson } from "../../core/exact-json.ts";
import { readFunctions } from "../../generator/functions.ts";
import { cellOf, confidenceCell, fieldNames } from "../../jobs/table/cells.ts";
import { type Field, fieldsOf, valueAt } from "../../jobs/table/fields.ts";
import type { CsvStyle, TypedCell } from "../../jobs/table/table.ts";
import { typedConfidence, typedValue } from "../../jobs/workbook/typed-cells.ts";
import type { Counted } from "../job/ledger.ts";
import type { Task } from "../job/task.ts";
import { leastConfidence, type MarkedResult } from "./result-format.ts";

const CUT_SHORT = "The budget ran out, so this answer may be cut short.";
const COERCED = "Not what the model meant: ";

/** The columns that a batch adds to a table: the function if there is a choice, the fields, and how the row went. */
export class ResultColumns {
  readonly names: readonly string[];
  private readonly fields: readonly Field[];
  private readonly hasChoice: boolean;
  /** The column is there only with `coerce`, so stored jobs keep their header. Without it, `error` has a note. */
  private readonly hasCoerced: boolean;

  constructor(
    { functions, options: { functionCall, coerce = false } }: Task,
    private readonly hasReview: boolean,
  ) {
    const callable = readFunctions(functions).filter(({ name }) => name === (functionCall ?? name));
    this.hasChoice = callable.length > 1;
    this.hasCoerced = coerce;
    this.fields = fieldsOf(callable.map(({ parameters }) => parameters.root));
    this.names = this.arrange(
      "function",
      this.fields.map(({ name }) => name),
      "coerced",
      "confidence",
      "review",
      "error",
    );
  }

  cellsOf(result: MarkedResult, style: CsvStyle): string[] {
    return this.cells(
      result,
      (value) => cellOf(value, style),
      (confidence) => confidenceCell(confidence, style),
    );
  }

  typedCellsOf(result: MarkedResult): TypedCell[] {
    return this.cells(result, typedValue, typedConfidence);
  }

  /** Reads back how a row went, from cells that end in these columns. */
  outcomeIn(cells: readonly string[]): Counted {
    const error = cells[cells.length - 1];
    const review = this.hasReview && cells[cells.length - 2].toLowerCase() === "true";
    if (error !== "" && error !== CUT_SHORT && !error.startsWith(COERCED)) return { error, review };
    return { finishReason: error === CUT_SHORT ? "length" : "stop", review };
  }

  private cells<Cell>(
    result: MarkedResult,
    cell: (value: unknown) => Cell,
    confidence: (value: number) => Cell,
  ): Cell[] {
    const [empty, review] = [cell(null), cell(result.review)];
    if ("error" in result)
      return this.arrange(
        empty,
        this.fields.map(() => empty),
        empty,
        empty,
        review,
        cell(result.error),
      );
    const value = parseExactJson(result.argumentsJson);
    const coerced = fieldNames(result.coerced);
    const note = coerced && !this.hasCoerced ? COERCED + coerced : "";
    return this.arrange(
      cell(result.name),
      this.fields.map((field) => cell(valueAt(value, field))),
      cell(coerced),
      confidence(leastConfidence(result.confidence)),
      review,
      cell(result.finishReason === "length" ? CUT_SHORT : note),
    );
  }

  private arrange<Cell>(
    name: Cell,
    fields: Cell[],
    coerced: Cell,
    confidence: Cell,
    review: Cell,
    error: Cell,
  ): Cell[] {
    return [
      ...(this.hasChoice ? [name] : []),
      ...fields,
      ...(this.hasCoerced ? [coerced] : []),
      confidence,
      ...(this.hasReview ? [review] : []),
      error,
    ];
  }
}
