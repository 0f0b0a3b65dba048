import type { FileHandle } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import type { Progress } from "../core/progress-line.ts";
import { readChunks } from "../core/text-file.ts";
import type { Backend } from "./backend.ts";
import { digestOfBytes } from "./draft-file.ts";
import { refusal } from "./errors.ts";
import type { Job, Monitor, Run } from "./job.ts";
import type { JobFile } from "./job-file.ts";
import { OutputFile } from "./output-file.ts";

export interface Reporting<Tally extends Progress> {
  /** Gives the user a line before the run starts, and during a run with no monitor. */
  readonly note?: Run["note"] | undefined;
  readonly monitor?: Monitor<Tally> | undefined;
}

const NOTHING = new Uint8Array();
const EDITED = "has been edited since it was written";

/** Adds to a job's output the results that it lacks. If it lacks none, the backend is not started. */
export async function runJob<Worker, Result, Tally extends Progress>(
  job: Job<Worker, Result> & { readonly tally: Tally },
  backend: Backend<Worker>,
  { note = () => {}, monitor = unmonitored(note) }: Reporting<Tally>,
): Promise<Tally> {
  const { tally, restore, render } = job;
  const output = await OutputFile.open(
    job,
    restore ?? ((file, jobFile) => (render ? compareWithVersions : compareWithLog)(job, file, jobFile)),
  );
  // The head is written with the first result. So a run that cannot start leaves an empty file, which any job may use.
  const writeHead = (): void => {
    if (output.size === 0) output.append(job.head ?? NOTHING);
  };
  // Each rendering costs as much as all results. So there is one at the first result, and one when the run ends.
  const rewrite = async (tell: Run["note"] = () => {}): Promise<void> => {
    if (render) await output.replace(render(output.jobFile.readLog(), tell));
  };
  const finish = async (run: Run): Promise<void> => {
    writeHead();
    await rewrite(run.note);
    await job.finish?.(output.jobFile.readLog());
  };
  const work = (worker: Worker): Promise<void> =>
    monitor(tally, async ({ update, ...run }) => {
      try {
        for await (const result of job.results(worker, run)) {
          if (!restore) await output.jobFile.log(result);
          writeHead();
          output.append(job.encode?.(result) ?? NOTHING);
          job.count(result, run.note);
          if (output.size === 0) await rewrite();
          update();
        }
      } catch (error) {
        // The results are safe in the log, so the cause of the stop matters more than a failure here.
        if (output.size > 0) await rewrite(run.note).catch(() => {});
        throw error;
      }
      await finish(run);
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

/** An output that is replaced whole must be a version that the job wrote. */
async function compareWithVersions(
  { out }: Pick<Job<never, never>, "out">,
  file: FileHandle,
  jobFile: JobFile,
): Promise<number> {
  const digest = await digestOfBytes(readChunks(file));
  if (!(await jobFile.read())?.versions?.includes(digest)) throw refusal(out, EDITED);
  return (await file.stat()).size;
}

/** The output must be the start of what the log gives. It may stop at any byte, since the log is written first. */
async function compareWithLog<Result>(
  job: Job<never, Result>,
  file: FileHandle,
  jobFile: JobFile,
): Promise<number> {
  let offset = 0;
  const goesOnWith = async (expected: Uint8Array = NOTHING): Promise<boolean> => {
    const found = await buffer(readChunks(file, offset, offset + expected.length));
    const isSame = found.equals(expected.subarray(0, found.length));
    if (isSame) offset += found.length;
    return isSame;
  };
  if (await goesOnWith(job.head)) {
    for await (const result of jobFile.readLog<Result>())
      if (!(await goesOnWith(job.encode?.(result)))) break;
  }
  if (offset < (await file.stat()).size) throw refusal(job.out, EDITED);
  return offset;
}

/** Counts the logged results, and writes the part of them that the output lacks. */
async function catchUpWithLog<Result>(
  job: Job<never, Result>,
  output: OutputFile,
  note: Run["note"],
): Promise<void> {
  let offset = 0;
  const complete = (bytes: Uint8Array = NOTHING): void => {
    if (output.size < offset + bytes.length) output.append(bytes.subarray(output.size - offset));
    offset += bytes.length;
  };
  complete(job.head);
  for await (const result of output.jobFile.readLog<Result>()) {
    complete(job.encode?.(result));
    job.count(result, note);
  }
}
