/** Downloads the small trained model that tests and `npm start` use, and converts it for both runtimes. */
import { existsSync, rmSync } from "node:fs";
import { mkdir, mkdtemp, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Checkpoint, readSafetensors } from "./checkpoint.ts";
import { toGguf } from "./to-gguf.ts";
import { toOnnx } from "./to-onnx.ts";

const NAME = "SmolLM2-135M-Instruct";
const REPOSITORY = `HuggingFaceTB/${NAME}`;
const JSON_FILES = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"];
const MODELS = fileURLToPath(new URL("../../models/", import.meta.url));
const STAGING_PREFIX = join(MODELS, ".staging-");

type Files = Record<string, Buffer>;
type Writer = (path: string, checkpoint: Checkpoint, files: Files) => Promise<void>;

const WRITERS: Record<string, Writer> = {
  "test.gguf": (path, checkpoint) => writeFile(path, toGguf(checkpoint)),
  "test-onnx": async (path, checkpoint, files) => {
    await mkdir(join(path, "onnx"), { recursive: true });
    for (const file of JSON_FILES) await writeFile(join(path, file), files[file]);
    await writeFile(join(path, "onnx", "model.onnx"), toOnnx(checkpoint));
  },
};

async function download(file: string): Promise<[string, Buffer]> {
  const hub = process.env.HF_ENDPOINT ?? "https://huggingface.co";
  const response = await fetch(`${hub}/${REPOSITORY}/resolve/main/${file}`);
  if (!response.ok) throw new Error(`Could not download ${response.url}: HTTP ${response.status}.`);
  return [file, Buffer.from(await response.arrayBuffer())];
}

function checkpointOf(files: Files): Checkpoint {
  const json = (file: string) => JSON.parse(files[file].toString());
  return {
    name: NAME,
    config: json("config.json"),
    tokenizer: json("tokenizer.json"),
    chatTemplate: json("tokenizer_config.json").chat_template,
    weight: readSafetensors(files["model.safetensors"]),
  };
}

/** A model appears by one rename, so an interrupted run never leaves a partial one in its place. */
async function create(targets: readonly string[]): Promise<void> {
  console.error(`Downloading ${REPOSITORY} (270 MB)`);
  const files = Object.fromEntries(await Promise.all([...JSON_FILES, "model.safetensors"].map(download)));
  const checkpoint = checkpointOf(files);
  await mkdir(MODELS, { recursive: true });
  const staging = await mkdtemp(STAGING_PREFIX);
  process.once("exit", () => rmSync(staging, { recursive: true }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  for (const target of targets) {
    console.error(`Writing models/${target}`);
    await WRITERS[target](join(staging, target), checkpoint, files);
    // Another run may have got there first.
    if (isMissing(target)) await rename(join(staging, target), join(MODELS, target));
  }
}

function isMissing(target: string): boolean {
  return !existsSync(join(MODELS, target));
}

const missing = Object.keys(WRITERS).filter(isMissing);
if (missing.length > 0) await create(missing);
