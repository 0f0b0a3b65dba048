import { fileIdentity } from "../../core/file-identity.ts";
import { fileStartsWith, TextFile } from "../../core/text-file.ts";
import { OutputFileError } from "../../jobs/errors.ts";
import type { Job } from "../../jobs/job.ts";
import { digestOf } from "../../jobs/job-file.ts";
import type { ModelIdentity } from "../../jobs/model-identity.ts";
import { kindOfName, type OutputKind } from "../../jobs/output-kind.ts";
import { type Reporting, runJob } from "../../jobs/run-job.ts";
import { csvWriter } from "../../jobs/table/csv-writer.ts";
import type { BareSchema } from "../bare-schema.ts";
import type { Input, InputRow } from "../input/input.ts";
import { readInput } from "../input/read-input.ts";
import { CsvResults } from "../output/csv-results.ts";
import { JsonResults, LINE_START } from "../output/json-results.ts";
import { ResultColumns } from "../output/result-columns.ts";
import { type MarkedResult, markForReview, type ResultFormat } from "../output/result-format.ts";
import { type LoggedRow, WorkbookResults } from "../output/workbook-results.ts";
import { Ledger } from "./ledger.ts";
import type { Answerer, BatchBackend, Task } from "./task.ts";

export interface BatchSettings extends Reporting<Ledger> {
  readonly input: string;
  readonly out: string;
  readonly task: Task;
  /** Undefined where it is left to the workers. */
  readonly model: ModelIdentity | undefined;
  /** Given if the task's one function stands for a bare schema. */
  readonly schema?: BareSchema | undefined;
  /** A request with `{column}` in it. */
  readonly prompt?: string | undefined;
  readonly sheet?: string | undefined;
  /** The encoding of an input without a byte-order mark. Default: UTF-8. */
  readonly encoding?: string | undefined;
  /** Rows below it are marked for review. */
  readonly minConfidence?: number | undefined;
}

interface AnsweredRow {
  readonly row: InputRow;
  readonly result: MarkedResult;
}

/** The part of a job that depends on the format of its output. */
type Output<Result> = Omit<Job<Answerer, Result>, "out" | "digests" | "model">;

/** Answers the rows that the output lacks. */
export async function runBatch(settings: BatchSettings, backend: BatchBackend): Promise<Ledger> {
  const { out, task, model, schema, prompt, sheet, minConfidence, note = () => {} } = settings;
  if ((await fileIdentity(settings.input)) === (await fileIdentity(out))) {
    throw new OutputFileError(`${out} is the input, and was left as it is. Choose another --out.`);
  }
  // Version 0.1 wrote JSON Lines under any name, and a job that it began stays that.
  const kind = (await fileStartsWith(out, LINE_START)) ? "jsonl" : kindOfName(out);
  const file = await TextFile.open(settings.input, settings.encoding);
  try {
    const input = await readInput(file, { prompt, sheet, keepsCells: kind !== "jsonl", note });
    const ledger = new Ledger(input.rowCount);
    const { functions, ...options } = task;
    const digests = {
      input: input.digest,
      functions: digestOf(functions),
      // What is undefined is left out, so a new setting does not change the digest of a stored job.
      options: digestOf({ ...options, prompt, minConfidence, isWrapped: schema?.isWrapped }),
    };
    const job = { out, model, digests, tally: ledger };
    return await (kind === "xlsx"
      ? runJob({ ...job, ...renderedOutput(input, ledger, settings) }, backend, settings)
      : runJob({ ...job, ...(await appendedOutput(kind, input, ledger, settings)) }, backend, settings));
  } finally {
    await file.close();
  }
}

/** It is read back to find the rows that are left, so a user can delete a row to redo it. */
async function appendedOutput(
  kind: OutputKind,
  input: Input,
  ledger: Ledger,
  settings: BatchSettings,
): Promise<Output<AnsweredRow>> {
  const format = await formatFor(kind, input, settings);
  return {
    head: format.head,
    results: (answer, run) =>
      answered(
        input,
        (row, index) => format.wasFinished(row, index),
        (rows) => answer(rows, run),
        settings,
      ),
    encode: ({ result, row }) => format.encode(result, row),
    count: ({ result }) => ledger.count(result),
    restore: (written) => format.restore(written, ledger),
  };
}

/** A workbook resumes from the job's log, which holds the first rows in their order. */
function renderedOutput(input: Input, ledger: Ledger, settings: BatchSettings): Output<LoggedRow> {
  const columns = columnsFor(settings);
  const format = new WorkbookResults(input, columns);
  noteRenamed(columns, format.headings, settings);
  return {
    async *results(answer, run) {
      const { done } = ledger;
      const answers = answered(
        input,
        (_row, index) => index < done,
        (rows) => answer(rows, run),
        settings,
      );
      for await (const { result, row } of answers) yield format.rowOf(result, row);
    },
    count: ({ outcome }) => ledger.count(outcome),
    render: (rows, note) => format.render(rows, note),
  };
}

/** Answers the rows without a result. */
async function* answered(
  input: Input,
  wasFinished: ResultFormat["wasFinished"],
  answer: (rows: AsyncIterable<InputRow>) => ReturnType<Answerer>,
  { minConfidence }: BatchSettings,
): AsyncGenerator<AnsweredRow> {
  const waiting: InputRow[] = [];

  async function* unfinished(): AsyncGenerator<InputRow> {
    let index = 0;
    for await (const row of input.rows()) {
      if (wasFinished(row, index++)) continue;
      waiting.push(row);
      yield row;
    }
  }
  for await (const result of answer(unfinished()))
    yield { row: waiting.shift() as InputRow, result: markForReview(result, minConfidence) };
}

async function formatFor(kind: OutputKind, input: Input, settings: BatchSettings): Promise<ResultFormat> {
  const { out, schema } = settings;
  if (kind === "jsonl") return new JsonResults(out, input, schema);
  const writer = await csvWriter(kind === "tsv" ? { ...input.style, delimiter: "\t" } : input.style);
  const columns = columnsFor(settings);
  const format = new CsvResults(out, input, columns, writer);
  noteRenamed(columns, format.headings, settings);
  return format;
}

function columnsFor({ task, minConfidence }: BatchSettings): ResultColumns {
  return new ResultColumns(task, minConfidence !== undefined);
}

function noteRenamed({ names }: ResultColumns, headings: readonly string[], { note }: BatchSettings): void {
  for (const [index, name] of names.entries()) {
    if (headings[index] !== name)
      note?.(`The result's ${JSON.stringify(name)} is in the column ${JSON.stringify(headings[index])}.`);
  }
}
