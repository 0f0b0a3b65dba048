import { fileIdentity } from "../../core/file-identity.ts";
import { fileStartsWith, TextFile } from "../../core/text-file.ts";
import { OutputFileError } from "../../jobs/errors.ts";
import type { Run } from "../../jobs/job.ts";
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

/** Answers the rows that the output lacks. It is read back to find them, so a user can delete a row to redo it. */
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
    const format = await formatFor(kind, input, settings);
    const ledger = new Ledger(input.rowCount);
    const { functions, ...options } = task;

    async function* results(answer: Answerer, run: Run): AsyncGenerator<AnsweredRow> {
      const asked: InputRow[] = [];
      for await (const result of answer(unfinished(input, format, asked), run))
        yield { row: asked.shift() as InputRow, result: markForReview(result, minConfidence) };
    }
    return await runJob(
      {
        out,
        model,
        digests: {
          input: input.digest,
          functions: digestOf(functions),
          // What is undefined is left out, so a new setting does not change the digest of a stored job.
          options: digestOf({ ...options, prompt, minConfidence, isWrapped: schema?.isWrapped }),
        },
        tally: ledger,
        head: format.head,
        results,
        encode: ({ result, row }) => format.encode(result, row),
        count: ({ result }) => ledger.count(result),
        restore: (written) => format.restore(written, ledger),
      },
      backend,
      settings,
    );
  } finally {
    await file.close();
  }
}

/** The rows without a result. Each is also added to `asked`, where it waits for its result. */
async function* unfinished(input: Input, format: ResultFormat, asked: InputRow[]): AsyncGenerator<InputRow> {
  let index = 0;
  for await (const row of input.rows()) {
    if (format.wasFinished(row, index++)) continue;
    asked.push(row);
    yield row;
  }
}

async function formatFor(kind: OutputKind, input: Input, settings: BatchSettings): Promise<ResultFormat> {
  const { out, task, schema, minConfidence, note } = settings;
  if (kind === "jsonl") return new JsonResults(out, input, schema);
  const writer = await csvWriter(kind === "tsv" ? { ...input.style, delimiter: "\t" } : input.style);
  const columns = new ResultColumns(task, minConfidence !== undefined);
  const format = new CsvResults(out, input, columns, writer);
  for (const [index, name] of columns.names.entries()) {
    const heading = format.headings[index];
    if (heading !== name)
      note?.(`The result's ${JSON.stringify(name)} is in the column ${JSON.stringify(heading)}.`);
  }
  return format;
}
