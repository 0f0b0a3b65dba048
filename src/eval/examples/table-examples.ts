import { listColumns, NOTHING_TO_ASK, PromptTemplate } from "../../batch/input/prompt-template.ts";
import { lineOfError } from "../../batch/results.ts";
import { readFunctions } from "../../generator/functions.ts";
import { fromText } from "../../jobs/table/cells.ts";
import { fieldsOf } from "../../jobs/table/fields.ts";
import { foldName, isBlank, type Table, type TableRow } from "../../jobs/table/table.ts";
import { EvalSetError } from "../errors.ts";
import { argumentsIn } from "./cell-values.ts";
import type { Draft, ExampleRow, ReadingOptions } from "./draft.ts";
import { answerColumns } from "./table-columns.ts";

/** A table with a column for each field, and one for the function if there is a choice: what `batch` writes. */
export async function* tableExamples(
  open: (names: readonly string[]) => Promise<Table>,
  { functions: given, schema, prompt, note }: ReadingOptions,
): AsyncGenerator<ExampleRow> {
  if (!given) throw new EvalSetError("A table of examples needs --schema or --functions.");
  const functions = readFunctions(given);
  const fields = fieldsOf(functions.map(({ parameters }) => parameters.root));
  const names = fields.map(({ name }) => name);
  // With one function the column is optional, and tells where no call is due.
  const mayChoose = !schema && (functions.length > 1 || !names.includes("function"));
  if (mayChoose) names.unshift("function");

  const template = new PromptTemplate(prompt ?? "{prompt}");
  const table = await open([...template.names, ...names]);
  const { header, style } = table;
  const headings = header.cells.map(foldName);
  if (headings.length === 0) return;
  for (const text of table.notes) note(text);
  if (prompt === undefined && !headings.includes("prompt"))
    throw new EvalSetError(`Say what each row asks, as in --prompt "{text}". ${listColumns(header.cells)}`);
  const fill = template.bind(header.cells);
  const { indexes, error } = answerColumns(header.cells, names, template.names);
  for (const [at, index] of indexes.entries()) {
    if (index !== undefined && foldName(fromText(headings[index])) !== foldName(names[at]))
      note(`The field "${names[at]}" is read from the column "${header.cells[index].trim()}".`);
  }
  const [choice, ...columns] = mayChoose ? indexes : [undefined, ...indexes];
  if (choice === undefined && functions.length > 1)
    throw new EvalSetError(`A column "function" must name each row's function. ${listColumns(header.cells)}`);
  const absent = fields.filter((_, at) => columns[at] === undefined).map(({ name }) => name);
  if (absent.length > 0)
    note(`These fields have no column, and so are empty in every row: ${absent.join(", ")}.`);
  const knowsMark = error !== undefined || style.delimiter === "," || style.decimalMark === ",";

  const textAt = ({ cells }: TableRow, index = -1): string =>
    fromText(cells[index] ?? "")
      .trim()
      .replace(/\r\n?/g, "\n");

  function draftOf(row: TableRow): Draft {
    const width = row.cells.findLastIndex((cell) => !isBlank(cell)) + 1;
    if (width > headings.length)
      throw new EvalSetError(`it has ${width} cells, and the header ${headings.length}`);
    const input = fill(error === undefined ? row.cells : row.cells.map(fromText));
    if (input === undefined) throw new EvalSetError(NOTHING_TO_ASK);
    const cells = fields
      .map((field, at) => ({
        field,
        text: textAt(row, columns[at]),
        typed: row.typedCells?.[columns[at] ?? -1],
      }))
      .filter(({ text }) => text !== "");
    const name = choice === undefined ? functions[0].name : textAt(row, choice);
    if (name === "" && cells.length > 0) throw new EvalSetError("it has arguments, but no function");
    if (name === "") return { input, calls: [] };
    const root = functions.find((each) => each.name === name)?.parameters.root;
    const value = root && argumentsIn(cells, root, knowsMark ? style.decimalMark : undefined);
    return { input, calls: [{ name, arguments: value }] };
  }

  /** `batch` writes no answer beside a failure, so one that stands there is a correction. */
  function isUncorrected(row: TableRow): boolean {
    const failure = textAt(row, error);
    const isAnswered = indexes.some((index) => textAt(row, index) !== "");
    return failure !== "" && !(isAnswered && lineOfError(failure) !== undefined);
  }

  let skipped = 0;
  for await (const row of table.rows()) {
    if (isUncorrected(row)) skipped++;
    else yield { place: `row ${row.number}`, drafts: () => [draftOf(row)] };
  }
  if (skipped > 0)
    note(`${skipped} row(s) with an error are left out. To use one, correct it and clear its error.`);
}
