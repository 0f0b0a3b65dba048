import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions, isObject, ofType, type Rules } from "../core/option-rules.ts";
import type { CallOf, FunctionDefinition, NameOf } from "../generator/functions.ts";
import type { Generator } from "../generator/generator.ts";
import { GENERATE_RULES } from "../generator/options.ts";
import { answerRows, type RowOptions } from "./answer.ts";
import type { BatchResult } from "./results.ts";
import { type BatchRow, type Row, type RowId, RowReader } from "./rows.ts";

export interface BatchOptions<Name extends string = string> extends RowOptions<Name> {
  /** Rows for which this is true get no result, which resumes a batch. Their ids still count as used. */
  readonly skip?: ((id: RowId) => boolean) | undefined;
}

export const BATCH_RULES: Rules<BatchOptions> = {
  ...GENERATE_RULES,
  system: ofType("string"),
  skip: ofType("function"),
};

/**
 * Makes one call for each row, and yields the results in the rows' order. Rows are read only as far
 * ahead as the model can work on them. A bad row yields `{ id, error }`; an error that every row would meet is thrown.
 * @example
 * for await (const result of batch([{ id: "oslo", prompt: "Will it rain in Oslo?" }], generator)) {
 *   console.log(result.id, "error" in result ? result.error : result.arguments);
 * }
 */
export function batch<const Functions extends readonly FunctionDefinition[]>(
  rows: AsyncIterable<BatchRow> | Iterable<BatchRow>,
  generator: Generator<Functions>,
  options: BatchOptions<NameOf<Functions>> = {},
): AsyncGenerator<BatchResult<CallOf<Functions>>, void, undefined> {
  checkOptions(options, BATCH_RULES);
  if (!isObject(rows) || !(Symbol.asyncIterator in rows || Symbol.iterator in rows)) {
    throw new InvalidArgumentError("The rows must be an array, an iterable or an async iterable.");
  }
  if (typeof generator?.generate !== "function") {
    throw new InvalidArgumentError("The second argument of batch() must be a Generator.");
  }
  const { skip, ...answering } = options;
  const results = answerRows(readRows(rows, skip), generator as unknown as Generator, answering);
  return results as AsyncGenerator<BatchResult<CallOf<Functions>>, void, undefined>;
}

async function* readRows(
  rows: AsyncIterable<BatchRow> | Iterable<BatchRow>,
  skip: BatchOptions["skip"],
): AsyncGenerator<Row> {
  const reader = new RowReader();
  let line = 0;
  for await (const value of rows) {
    const row = reader.read(value, ++line);
    if (!skip?.(row.id)) yield row;
  }
}
