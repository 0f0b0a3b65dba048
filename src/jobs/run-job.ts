import type { FileHandle } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Progress } from "../core/progress-line.ts";
import { readChunks } from "../core/text-file.ts";
import type { Backend } from "./backend.ts";
import { refusal } from "./errors.ts";
import type { Job, Monitor, Run } from "./job.ts";
import type { JobFile } from "./job-file.ts";
import { OutputFile } from "./output-file.ts";

export interface Reporting<Tally extends Progress> {
  /** Gives the user a line before the run starts, and during a run with no monitor. */
  readonly note?: Run["note"] | undefined;
  readonly monitor?: Monitor<Tally> | undefined;
}

/** Appends to a job's output the results that it lacks. If it lacks none, the backend is not started. */
export async function runJob<Worker, Result, Tally extends Progress>(
  job: Job<Worker, Result> & { readonly tally: Tally },
  backend: Backend<Worker>,
  { note = () => {}, monitor = unmonitored(note) }: Reporting<Tally>,
): Promise<Tally> {
  const { tally, restore } = job;
  const output = await OutputFile.open(
    job,
    restore ?? ((file, jobFile) => compareWithLog(job, file, jobFile)),
  );
  // The head is written with the first result. So a run that cannot start leaves an empty file, which any job may use.
  const writeHead = (): void => {
    if (output.size === 0) output.append(job.head);
  };
  const finish = async (): Promise<void> => {
    writeHead();
    await job.finish?.(output.jobFile.readLog());
  };
  const work = (worker: Worker): Promise<void> =>
    monitor(tally, async ({ update, ...run }) => {
      for await (const result of job.results(worker, run)) {
        if (!restore) await output.jobFile.log(result);
        writeHead();
        output.append(job.encode(result));
        job.count(result, run.note);
        update();
      }
      await finish();
    });
  try {
    if (!restore) await catchUpWithLog(job, output, note);
    // The monitor also sees a job that is already complete, so that it can print the summary.
    await (tally.done < tally.total ? backend(work, output) : monitor(tally, finish));
    return tally;
  } finally {
    await output.close();
  }
}

function unmonitored(note: Run["note"]): Monitor<Progress> {
  return (_tally, work) => work({ signal: new AbortController().signal, note, update() {} });
}

/** The output must be the start of what the log gives. It may stop at any byte, since the log is written first. */
async function compareWithLog<Result>(
  job: Job<never, Result>,
  file: FileHandle,
  jobFile: JobFile,
): Promise<number> {
  let offset = 0;
  const goesOnWith = async (expected: Uint8Array): Promise<boolean> => {
    const found = await buffer(readChunks(file, offset, offset + expected.length));
    const isSame = found.equals(expected.subarray(0, found.length));
    if (isSame) offset += found.length;
    return isSame;
  };
  if (await goesOnWith(job.head)) {
    for await (const result of jobFile.readLog<Result>()) if (!(await goesOnWith(job.encode(result)))) break;
  }
  if (offset < (await file.stat()).size) throw refusal(job.out, "has been edited since it was written");
  return offset;
}

/** Counts the logged results, and writes the part of them that the output lacks. */
async function catchUpWithLog<Result>(
  job: Job<never, Result>,
  output: OutputFile,
  note: Run["note"],
): Promise<void> {
  let offset = 0;
  const complete = (bytes: Uint8Array): void => {
    if (output.size < offset + bytes.length) output.append(bytes.subarray(output.size - offset));
    offset += bytes.length;
  };
  complete(job.head);
  for await (const result of output.jobFile.readLog<Result>()) {
    complete(job.encode(result));
    job.count(result, note);
  }
}
