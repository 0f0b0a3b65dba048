import { InputFileError, InvalidArgumentError } from "../../core/errors.ts";
import { type Entry, Fingerprint } from "../../jobs/fingerprint.ts";
import { digestOf } from "../../jobs/job-file.ts";
import { foldName, isBlank, type Table, type TableRow, type TypedCell } from "../../jobs/table/table.ts";
import { typedText } from "../../jobs/workbook/typed-cells.ts";
import { type Row, RowReader } from "../rows.ts";
import type { Input, InputOptions, InputRow } from "./input.ts";
import { listColumns, NOTHING_TO_ASK, PromptTemplate } from "./prompt-template.ts";

/** Opens a table, given the names that its header should have. */
type OpenTable = (names: readonly string[]) => Promise<Table>;

export async function tableInput(
  open: OpenTable,
  { prompt, keepsCells, note }: InputOptions,
): Promise<Input> {
  const template = new PromptTemplate(prompt ?? "{prompt}");
  const table = await open(template.names);
  const { header } = table;
  if (header.cells.length === 0) throw new InputFileError("The input is empty: it has not even a header.");
  for (const text of table.notes) note(text);
  const names = header.cells.map(foldName);
  if (prompt === undefined && !names.includes("prompt")) {
    throw new InvalidArgumentError(
      `Say what to ask for each row, as in --prompt "{subject}: {body}". ${listColumns(header.cells)}`,
    );
  }
  const fill = template.bind(header.cells);
  const idColumn = keepsCells ? -1 : names.indexOf("id");

  const fingerprint = new Fingerprint("row");
  let width = header.cells.length;
  for await (const row of table.rows()) {
    fingerprint.add(entryOf(row));
    width = Math.max(width, usedWidth(row));
  }
  const padded = <Cell>(cells: readonly Cell[]): (Cell | "")[] =>
    Array.from({ length: width }, (_, index) => cells[index] ?? "");
  const forCsv = ({ cells, csvCells = cells }: TableRow): string[] => padded(csvCells);
  const forWorkbook = ({ cells, typedCells }: TableRow): TypedCell[] =>
    padded(typedCells ?? cells.map((cell) => typedText(cell, table.style)));

  function rowOf(row: TableRow, reader: RowReader): Row {
    const line = row.number;
    const id = row.cells[idColumn]?.trim() || undefined;
    // Most often a delimiter was left unquoted, and then the cells are under the wrong headings.
    if (usedWidth(row) > names.length) {
      return {
        id: id ?? line,
        line,
        fault: `The row has ${usedWidth(row)} cells, and the header ${names.length}.`,
      };
    }
    const request = fill(row.cells);
    if (request === undefined) return { id: id ?? line, line, fault: NOTHING_TO_ASK };
    // A row's number cannot repeat, so the reader need not remember it.
    return id === undefined ? { id: line, line, input: request } : reader.read({ id, prompt: request }, line);
  }

  async function* rows(): AsyncGenerator<InputRow> {
    const reader = new RowReader("row");
    for await (const row of fingerprint.unchanged(table.rows(), entryOf)) {
      yield { ...rowOf(row, reader), unit: "row", cells: forCsv(row), typedCells: () => forWorkbook(row) };
    }
  }

  const digest = digestOf([entryOf(header), fingerprint.digest]);
  return {
    digest,
    rowCount: fingerprint.count,
    headings: padded(header.cells),
    columns: forCsv(header),
    style: table.style,
    rows,
  };
}

function usedWidth({ cells }: TableRow): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

function entryOf({ number, cells }: TableRow): Entry {
  return { number, content: JSON.stringify(cells) };
}
