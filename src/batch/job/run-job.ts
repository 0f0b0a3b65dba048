import { fileIdentity } from "../../core/file-identity.ts";
import { TextFile } from "../../core/text-file.ts";
import type { BareSchema } from "../bare-schema.ts";
import type { Input, InputRow } from "../input/input.ts";
import { readInput } from "../input/read-input.ts";
import { CsvResults } from "../output/csv-results.ts";
import { JsonResults } from "../output/json-results.ts";
import { type OutputKind, outputKind } from "../output/output-kind.ts";
import { ResultColumns } from "../output/result-columns.ts";
import { markForReview, type ResultFormat } from "../output/result-format.ts";
import { csvWriter } from "../table/csv-writer.ts";
import type { Answerer, Backend } from "./backend.ts";
import { OutputFileError } from "./errors.ts";
import { digestOf } from "./job-file.ts";
import { Ledger } from "./ledger.ts";
import type { ModelIdentity } from "./model-identity.ts";
import { type Monitor, silentMonitor } from "./monitor.ts";
import { OutputFile } from "./output-file.ts";
import type { Task } from "./task.ts";

export interface JobSettings {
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
  /** That of an input without a byte-order mark. Default: UTF-8. */
  readonly encoding?: string | undefined;
  /** Rows below it are marked for review. */
  readonly minConfidence?: number | undefined;
  readonly monitor?: Monitor | undefined;
  /** Tells the user how the files were understood, before any row is answered. */
  readonly note?: ((text: string) => void) | undefined;
}

/** Appends to the output the rows that it lacks. If it lacks none, the backend is not started. */
export async function runJob(settings: JobSettings, backend: Backend): Promise<Ledger> {
  const { out, task, model, schema, prompt, sheet, minConfidence, note = () => {} } = settings;
  if ((await fileIdentity(settings.input)) === (await fileIdentity(out))) {
    throw new OutputFileError(`${out} is the input, and was left as it is. Choose another --out.`);
  }
  const kind = await outputKind(out);
  const file = await TextFile.open(settings.input, settings.encoding);
  let output: OutputFile | undefined;
  try {
    const input = await readInput(file, { prompt, sheet, keepsCells: kind !== "jsonl", note });
    const format = await formatFor(kind, input, settings);
    const { functions, ...options } = task;
    const job = {
      input: input.digest,
      functions: digestOf(functions),
      // What is undefined is left out, so a job from before these settings has the digest that it had.
      options: digestOf({ ...options, prompt, minConfidence, isWrapped: schema?.isWrapped }),
    };
    const ledger = new Ledger();
    output = await OutputFile.open(out, {
      job,
      model,
      restore: (written) => format.restore(written, ledger),
    });
    await complete({ input, format, output, ledger }, settings, backend);
    return ledger;
  } finally {
    await Promise.all([file.close(), output?.close()]);
  }
}

async function formatFor(kind: OutputKind, input: Input, settings: JobSettings): Promise<ResultFormat> {
  const { out, task, schema, minConfidence, note } = settings;
  if (kind === "jsonl") return new JsonResults(out, input, schema);
  const writer = await csvWriter(kind === "tsv" ? { ...input.dialect, delimiter: "\t" } : input.dialect);
  const columns = new ResultColumns(task, minConfidence !== undefined);
  const format = new CsvResults(out, input, columns, writer);
  for (const [index, name] of columns.names.entries()) {
    const heading = format.headings[index];
    if (heading !== name)
      note?.(`The result's ${JSON.stringify(name)} is in the column ${JSON.stringify(heading)}.`);
  }
  return format;
}

interface OpenJob {
  readonly input: Input;
  readonly format: ResultFormat;
  readonly output: OutputFile;
  readonly ledger: Ledger;
}

function complete(
  { input, format, output, ledger }: OpenJob,
  settings: JobSettings,
  backend: Backend,
): Promise<void> {
  const { out, minConfidence, monitor = silentMonitor } = settings;
  const job = { out, ledger, rowCount: input.rowCount };
  // The head waits for a result, so that a run which could not start leaves an empty file that any job may take.
  const writeHead = (): void => {
    if (output.size === 0) output.append(format.head);
  };
  // The monitor also sees a job that is already complete, so that it can print the summary.
  if (ledger.rows === job.rowCount) return monitor(job, async () => writeHead());

  const asked: InputRow[] = [];
  async function* unfinished(): AsyncGenerator<InputRow> {
    let index = 0;
    for await (const row of input.rows()) {
      if (format.wasFinished(row, index++)) continue;
      asked.push(row);
      yield row;
    }
  }
  const answerAll = (answerer: Answerer): Promise<void> =>
    monitor(job, async ({ signal, note, update }) => {
      for await (const answered of answerer(unfinished(), { signal, note })) {
        const result = markForReview(answered, minConfidence);
        writeHead();
        output.append(format.encode(result, asked.shift() as InputRow));
        ledger.count(result);
        update();
      }
    });
  return backend(answerAll, output);
}
