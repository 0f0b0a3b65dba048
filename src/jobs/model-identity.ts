import { createHash, type Hash } from "node:crypto";
import { open, readdir, stat } from "node:fs/promises";
import { basename, join, resolve, sep } from "node:path";
import { reasonOf } from "../core/errors.ts";
import { ModelLoadError, ModelNotFoundError } from "../models/errors.ts";
import { findAdapter } from "../models/llama/adapter.ts";
import { parseStoreSource } from "../models/local/store-source.ts";
import { findStoredGguf } from "../models/local/stores.ts";
import { readTrainedFolder, TRAINED_FILE, weightFiles } from "../models/trained/trained-folder.ts";

/** What decides a model's answers. A part that is not known is left out, and then agrees with any. */
export interface ModelIdentity {
  readonly name: string;
  /** A hash of a local model's content, so that it can be moved or renamed. */
  readonly digest?: string | undefined;
  readonly settings?: string | undefined;
  /** A hash of the file of `--lora`. It is always known, so none agrees only with none. */
  readonly adapter?: string | undefined;
}

/** A model's source, and the load options that change its answers. */
export interface ModelChoice {
  readonly model: string;
  readonly lora?: string | undefined;
  readonly dtype?: string | undefined;
  readonly contextSize?: number | undefined;
}

/** Hashing a large model would take a minute. Samples are enough, since training changes weights all over the file. */
const SAMPLES = 256;
const SAMPLE_BYTES = 2 ** 15;
const MODEL_FILE = /\.(onnx(_data.*|\.data)?|json|jinja)$/;

export async function identifyModel(choice: ModelChoice): Promise<ModelIdentity> {
  const identity = await identifySource(choice);
  return choice.lora === undefined
    ? identity
    : { ...identity, adapter: await digestOf(findAdapter(choice.lora)) };
}

async function identifySource({ model, dtype, contextSize }: ModelChoice): Promise<ModelIdentity> {
  const settings = [dtype && `--dtype ${dtype}`, contextSize && `--context-size ${contextSize}`]
    .filter(Boolean)
    .join(" ");
  if (parseStoreSource(model)) return { name: model, digest: await digestOfStored(model), settings };
  const found = await stat(model).catch(() => undefined);
  // Only the end of a URL is kept, since the rest may hold a token.
  if (!found)
    return { name: /^https?:|\.gguf$/i.test(model) ? basename(model.split("?")[0]) : model, settings };
  return { name: basename(resolve(model)), digest: await digestOf(model), settings };
}

export function isSameModel(one: ModelIdentity, other: ModelIdentity): boolean {
  const sameWeights = one.digest && other.digest ? one.digest === other.digest : one.name === other.name;
  return (
    sameWeights &&
    one.adapter === other.adapter &&
    (one.settings ?? other.settings) === (other.settings ?? one.settings)
  );
}

export function describeModel({ name, digest, settings, adapter }: ModelIdentity): string {
  return [name, digest && `(${digest})`, adapter && `--lora (${adapter})`, settings]
    .filter(Boolean)
    .join(" ");
}

/** A tag can be pulled again with other weights. A batch that only feeds a queue need not have the model. */
async function digestOfStored(source: string): Promise<string | undefined> {
  const path = await findStoredGguf(source).catch((error) => {
    if (!(error instanceof ModelNotFoundError)) throw error;
  });
  return path ? digestOf(path) : undefined;
}

async function digestOf(model: string): Promise<string> {
  try {
    const hash = createHash("sha256");
    for (const path of (await stat(model)).isDirectory() ? await modelFilesIn(model) : [model])
      await sample(path, hash);
    return hash.digest("hex").slice(0, 16);
  } catch (cause) {
    if (cause instanceof ModelLoadError) throw cause;
    throw new ModelLoadError(`Cannot read ${model}: ${reasonOf(cause)}`, { cause });
  }
}

async function modelFilesIn(folder: string): Promise<string[]> {
  const trained = await readTrainedFolder(folder);
  if (trained) return [TRAINED_FILE, ...weightFiles(trained)].map((name) => join(folder, name));
  const names = (await readdir(folder, { recursive: true })).filter((name) => MODEL_FILE.test(name));
  // In one order on every system, since a batch and its workers compare digests.
  return names
    .map((name) => name.replaceAll(sep, "/"))
    .sort()
    .map((name) => join(folder, name));
}

async function sample(path: string, hash: Hash): Promise<void> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.alloc(SAMPLE_BYTES);
    hash.update(`${size}\n`);
    for (let position = 0; position < size; position += Math.max(SAMPLE_BYTES, Math.ceil(size / SAMPLES))) {
      const { bytesRead } = await file.read(buffer, { position });
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}
