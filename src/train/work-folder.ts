// A model is made in a folder beside its own, and appears by one rename. A run that was killed goes on from there.

import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { reasonOf, SurecallError } from "../core/errors.ts";
import { stringifyExactJson } from "../core/exact-json.ts";
import { type JobDigests, JobFile, jobPathOf } from "../jobs/job-file.ts";
import {
  isTrainedFolder,
  readTrainedFolder,
  TRAINED_FILE,
  type TrainedModel,
  weightFiles,
} from "../models/trained/trained-folder.ts";
import { TrainingError } from "./errors.ts";

/** The folders for the model after each stage. */
export const OUTPUTS = { trial: "trial", final: "model" } as const;

const JOB = "training";
/** python/train.py writes it. Without one, there is nothing to go on from. */
const CHECKPOINT = "checkpoint.pt";

export class WorkFolder {
  private isPublished = false;

  private constructor(
    private readonly out: string,
    readonly path: string,
    private readonly lock: JobFile,
  ) {}

  /** Keeps what an earlier run of the same job left, and deletes what another job left. */
  static async open(given: string, job: JobDigests): Promise<WorkFolder> {
    const out = resolve(given);
    const path = `${out}.surecall-train`;
    await mkdir(path, { recursive: true }).catch((cause) => {
      throw new TrainingError(`Cannot write to ${dirname(out)}: ${reasonOf(cause)}`, { cause });
    });
    const folder = new WorkFolder(out, path, await JobFile.lock(join(path, JOB)));
    if (JSON.stringify(await folder.lock.read()) !== JSON.stringify(job)) {
      for (const name of await readdir(path)) {
        if (!name.startsWith(jobPathOf(JOB))) await rm(join(path, name), { recursive: true });
      }
      await folder.lock.write(job);
    }
    return folder;
  }

  /** What `make` gave, in this run or an earlier one. */
  async keep<T>(name: string, make: () => Promise<T>): Promise<T> {
    const path = join(this.path, name);
    if (existsSync(path)) return JSON.parse(await readFile(path, "utf8"));
    const value = await make();
    await writeFile(`${path}.draft`, JSON.stringify(value), { flush: true });
    await rename(`${path}.draft`, path);
    return value;
  }

  /** Makes one of `OUTPUTS` a model that loads, and gives its path. */
  async describe(output: string, model: TrainedModel): Promise<string> {
    const path = join(this.path, output);
    await writeFile(join(path, TRAINED_FILE), `${stringifyExactJson(model, 2)}\n`, { flush: true });
    return path;
  }

  async publish(overwrite: boolean): Promise<void> {
    await checkOut(this.out, overwrite);
    if (existsSync(this.out)) await rename(this.out, join(this.path, "replaced"));
    await rename(join(this.path, OUTPUTS.final), this.out);
    this.isPublished = true;
  }

  async close(): Promise<void> {
    await this.lock.unlock();
    if (this.isPublished || !existsSync(join(this.path, CHECKPOINT)))
      await rm(this.path, { recursive: true });
  }
}

/** Only an empty folder is replaced, or if asked one that holds a trained model and nothing else. */
export async function checkOut(out: string, overwrite: boolean): Promise<void> {
  if (!existsSync(out)) return;
  const names = await readdir(out).catch(() => undefined);
  if (names?.length === 0) return;
  if (!names || !isTrainedFolder(out))
    throw new TrainingError(`${out} exists, and is no trained model. Give another --out.`);
  if (!overwrite)
    throw new TrainingError(`${out} holds a trained model. Give --overwrite, or another --out.`);
  const trained = await readTrainedFolder(out).catch((error) => {
    if (!(error instanceof SurecallError)) throw error;
  });
  const isOwn = (name: string): boolean =>
    name === TRAINED_FILE ||
    name === ".DS_Store" ||
    (trained ? weightFiles(trained).includes(name) : /\.gguf$/.test(name));
  const other = names.find((name) => !isOwn(name));
  if (other)
    throw new TrainingError(`--overwrite would delete ${join(basename(out), other)}. Move it away first.`);
}
