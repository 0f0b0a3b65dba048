// A model is made in a folder beside its own, and appears by one rename. A run that was killed goes on from there.

import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { reasonOf, SurecallError } from "../core/errors.ts";
import { stringifyExactJson } from "../core/exact-json.ts";
import { type JobDigests, JobFile, jobPathOf } from "../jobs/job-file.ts";
import { partsOfGguf, SPLIT_PART } from "../models/local/gguf-files.ts";
import {
  isTrainedFolder,
  readTrainedFolder,
  TRAINED_FILE,
  type TrainedModel,
  weightFiles,
} from "../models/trained/trained-folder.ts";
import { TrainingError } from "./errors.ts";

const JOB = "training";
/** python/train.py writes it. Without one, there is nothing to go on from. */
const CHECKPOINT = "checkpoint.pt";

export class WorkFolder {
  /** Where the model is put together. */
  readonly draft: string;
  private isPublished = false;

  private constructor(
    private readonly out: string,
    readonly path: string,
    private readonly lock: JobFile,
  ) {
    this.draft = join(path, "model");
  }

  /** Keeps what an earlier run of the same job left, and deletes what another job left. */
  static async open(given: string, job: JobDigests): Promise<WorkFolder> {
    const out = resolve(given);
    const path = `${out}.surecall-train`;
    await mkdir(join(path, "model"), { recursive: true }).catch((cause) => {
      throw new TrainingError(`Cannot write to ${dirname(out)}: ${reasonOf(cause)}`, { cause });
    });
    const folder = new WorkFolder(out, path, await JobFile.lock(join(path, JOB)));
    if (JSON.stringify(await folder.lock.read()) !== JSON.stringify(job)) {
      for (const name of await readdir(path)) {
        if (!name.startsWith(jobPathOf(JOB))) await rm(join(path, name), { recursive: true });
      }
      await mkdir(folder.draft);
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

  /** Copies a GGUF file into the draft, and gives its name there. */
  async addWeights(path: string): Promise<string> {
    const name = `model${SPLIT_PART.exec(path)?.[0] ?? ""}.gguf`;
    const copies = partsOfGguf(join(this.draft, name));
    for (const [index, part] of partsOfGguf(path).entries())
      await copyFile(part, copies[index], constants.COPYFILE_FICLONE);
    return name;
  }

  /** Makes the draft a model that loads, with this adapter of the work folder. */
  async describe(model: TrainedModel, adapter: string): Promise<void> {
    await copyFile(join(this.path, adapter), join(this.draft, model.adapter));
    await writeFile(join(this.draft, TRAINED_FILE), `${stringifyExactJson(model, 2)}\n`, { flush: true });
  }

  async publish(overwrite: boolean): Promise<void> {
    await checkOut(this.out, overwrite);
    if (existsSync(this.out)) await rename(this.out, join(this.path, "replaced"));
    await rename(this.draft, this.out);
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
