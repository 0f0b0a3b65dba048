import { randomUUID } from "node:crypto";
import { appendFileSync, createReadStream, existsSync, statSync } from "node:fs";
import { type FileHandle, open, rename, rm, stat, truncate } from "node:fs/promises";
import { SurecallError } from "../core/errors.ts";
import { realPathOf } from "../core/file-identity.ts";
import { digestOfBytes, draftPathOf, writeDraft } from "./draft-file.ts";
import { OutputFileError, refusal, unwritable } from "./errors.ts";
import type { Job } from "./job.ts";
import { type JobDigests, JobFile, type JobRecord, jobPathOf } from "./job-file.ts";
import { describeModel, isSameModel, type ModelIdentity } from "./model-identity.ts";

type ExpectedJob = Pick<Job<never, unknown>, "out" | "digests" | "model">;
/** Checks an output that is not empty, and returns how many bytes of it to keep. */
type Restore = (file: FileHandle, jobFile: JobFile) => Promise<number>;

const DIFFERENCES: Record<keyof JobDigests, string> = {
  input: "another input",
  functions: "other functions or another schema",
  options: "other options",
};

/** A job's results. The file is appended to or replaced whole, and opening it cuts off a half-written last result. */
export class OutputFile {
  private bytesWritten = 0;

  private constructor(
    private readonly path: string,
    private file: FileHandle,
    readonly jobFile: JobFile,
    private record: JobRecord,
  ) {}

  /** No byte of the file changes until all of it is known to be this job's. */
  static async open(expected: ExpectedJob, restore: Restore): Promise<OutputFile> {
    const path = expected.out;
    const found = await stat(path).catch(() => undefined);
    if (found && !found.isFile()) throw new OutputFileError(`--out must be a regular file, unlike ${path}.`);
    if (found?.size && !existsSync(jobPathOf(await realPathOf(path)))) {
      throw refusal(path, `is not known as a batch's output: there is no ${jobPathOf(path)}`);
    }
    const file = await open(path, "a+").catch((cause) => Promise.reject(unwritable(path, cause)));
    let jobFile: JobFile | undefined;
    try {
      jobFile = await JobFile.lock(await realPathOf(path));
      const output = new OutputFile(path, file, jobFile, expected.digests);
      // A deleted output means "start again". An empty one keeps its log, since a logged result may add no bytes.
      if (!found) await jobFile.clearLog();
      await output.resume(expected, restore);
      return output;
    } catch (error) {
      await Promise.allSettled([file.close(), jobFile?.unlock()]);
      throw error;
    }
  }

  get size(): number {
    return this.bytesWritten;
  }

  /** Synchronous, so that the operating system has the bytes before the next row starts. */
  append(bytes: Uint8Array): void {
    let found: number | undefined;
    try {
      appendFileSync(this.file.fd, bytes);
      found = statSync(this.path, { throwIfNoEntry: false })?.size;
    } catch (cause) {
      throw unwritable(this.path, cause);
    }
    this.bytesWritten += bytes.length;
    // Writing still succeeds after an editor has replaced the file, but nobody could read the results.
    if (found !== this.bytesWritten) throw this.changed();
  }

  /** Puts new content in the file's place in one step, so that nobody ever finds half of it. */
  async replace(content: AsyncIterable<Uint8Array>): Promise<void> {
    const target = await realPathOf(this.path);
    const draft = draftPathOf(jobPathOf(target));
    try {
      const next = await writeDraft(draft, content, (await this.file.stat()).mode);
      // Someone may have saved their own edits while the job ran.
      this.append(new Uint8Array());
      const present = await digestOfBytes(createReadStream(target));
      if (this.bytesWritten > 0 && !this.record.versions?.includes(present)) throw this.changed();
      await this.update({ versions: [present, next] });
      // Windows does not replace a file that is open.
      await this.file.close();
      try {
        await rename(draft, target);
      } finally {
        this.file = await open(target, "a+");
      }
      this.bytesWritten = (await this.file.stat()).size;
    } catch (cause) {
      await rm(draft, { force: true }).catch(() => {});
      throw cause instanceof SurecallError ? cause : unwritable(this.path, cause);
    }
  }

  /** Keeps all results to one model: the job's if it names one, or else that of the first worker to answer. */
  async admitWorker(model: ModelIdentity): Promise<void> {
    const known = this.record.model;
    if (known && !isSameModel(known, model)) {
      throw new OutputFileError(
        `A worker runs ${describeModel(model)}, but ${this.path} is for ${describeModel(known)}. ` +
          "Stop that worker, or give each model its own --queue-name.",
      );
    }
    if (known?.settings === undefined) await this.update({ model });
  }

  /** Gives `submit` a name for its rows in the queue. It is stored meanwhile, so a run after a kill reuses it. */
  async withSubmission(submit: (name: string) => Promise<void>): Promise<void> {
    const { submission = randomUUID() } = this.record;
    await this.update({ submission });
    try {
      await submit(submission);
    } finally {
      await this.update({ submission: undefined });
    }
  }

  async close(): Promise<void> {
    try {
      await this.file.sync().catch((cause) => Promise.reject(unwritable(this.path, cause)));
    } finally {
      await Promise.allSettled([this.file.close(), this.jobFile.unlock()]);
    }
  }

  private async resume({ digests, model }: ExpectedJob, restore: Restore): Promise<void> {
    const earlier = await this.jobFile.read();
    const parts = Object.keys(DIFFERENCES) as (keyof JobDigests)[];
    const differences = parts
      .filter((part) => earlier?.[part] !== digests[part])
      .map((part) => DIFFERENCES[part]);
    const { size } = await this.file.stat();
    const otherModel = model && earlier?.model && !isSameModel(earlier.model, model) && earlier.model;
    if (size === 0) {
      if (differences.length > 0 || otherModel) await this.jobFile.clearLog();
      return this.update({ model, submission: differences.length > 0 ? undefined : earlier?.submission });
    }

    if (!earlier) throw refusal(this.path, "is not known as a batch's output");
    if (otherModel) differences.push(`the model ${describeModel(otherModel)}`);
    if (differences.length > 0) {
      throw refusal(this.path, `belongs to another job, with ${differences.join(" and ")}`);
    }
    const wholeBytes = await restore(this.file, this.jobFile);
    await this.update({ ...earlier, model: earlier.model ?? model });
    // By its path, since Windows refuses to truncate a file that is open for appending.
    if (wholeBytes < size)
      await truncate(this.path, wholeBytes).catch((cause) => Promise.reject(unwritable(this.path, cause)));
    this.bytesWritten = wholeBytes;
  }

  private changed(): OutputFileError {
    return new OutputFileError(`${this.path} was changed, moved or deleted while the batch was running.`);
  }

  private async update(changes: Partial<JobRecord>): Promise<void> {
    this.record = { ...this.record, ...changes };
    await this.jobFile.write(this.record);
  }
}
