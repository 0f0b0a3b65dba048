/** Downloads and converts the small trained models: those named as arguments, or else all. It keeps what is there. */
import { existsSync, readFileSync, rmSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, rename, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Checkpoint, readSafetensors } from "./checkpoint.ts";
import { toGguf } from "./to-gguf.ts";
import { toOnnx } from "./to-onnx.ts";

const MODELS = fileURLToPath(new URL("../../models/", import.meta.url));
const WEIGHTS = "model.safetensors";
const TEMPLATE = "chat_template.jinja";
const JSON_FILES = ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json"];

type Writer = (path: string, checkpoint: Checkpoint, downloads: string) => Promise<void>;

interface Source {
  readonly repository: string;
  readonly megabytes: number;
  readonly files: readonly string[];
  /** By the name in `models/` that each writes. */
  readonly writers: Readonly<Record<string, Writer>>;
}

const writeGguf: Writer = (path, checkpoint) => writeFile(path, toGguf(checkpoint));

const writeOnnx: Writer = async (path, checkpoint, downloads) => {
  await mkdir(join(path, "onnx"), { recursive: true });
  for (const file of JSON_FILES) await copyFile(join(downloads, file), join(path, file));
  await writeFile(join(path, "onnx", "model.onnx"), toOnnx(checkpoint));
};

const SOURCES: readonly Source[] = [
  {
    repository: "ibm-granite/granite-4.0-350m",
    megabytes: 710,
    files: ["config.json", "tokenizer.json", TEMPLATE, WEIGHTS],
    writers: { "granite.gguf": writeGguf },
  },
  {
    repository: "HuggingFaceTB/SmolLM2-135M-Instruct",
    megabytes: 270,
    files: [...JSON_FILES, WEIGHTS],
    writers: { "test.gguf": writeGguf, "test-onnx": writeOnnx },
  },
];

async function download(repository: string, file: string, folder: string): Promise<void> {
  const hub = process.env.HF_ENDPOINT ?? "https://huggingface.co";
  const { ok, body, url, status } = await fetch(`${hub}/${repository}/resolve/main/${file}`);
  if (!ok || !body) throw new Error(`Could not download ${url}: HTTP ${status}.`);
  await writeFile(join(folder, file), body);
}

function checkpointIn(folder: string, { repository, files }: Source): Checkpoint {
  const text = (file: string): string => readFileSync(join(folder, file), "utf8");
  return {
    name: basename(repository),
    config: JSON.parse(text("config.json")),
    tokenizer: JSON.parse(text("tokenizer.json")),
    chatTemplate: files.includes(TEMPLATE)
      ? text(TEMPLATE)
      : JSON.parse(text("tokenizer_config.json")).chat_template,
    weight: readSafetensors(join(folder, WEIGHTS)),
  };
}

/** A model appears by one rename, so an interrupted run never leaves a partial one in its place. */
async function create(source: Source, targets: readonly string[]): Promise<void> {
  const { repository, megabytes, files, writers } = source;
  await mkdir(MODELS, { recursive: true });
  const staging = await mkdtemp(join(MODELS, ".staging-"));
  process.once("exit", () => rmSync(staging, { recursive: true }));
  console.error(`Downloading ${repository} (${megabytes} MB)`);
  await Promise.all(files.map((file) => download(repository, file, staging)));
  const checkpoint = checkpointIn(staging, source);
  for (const target of targets) {
    console.error(`Writing models/${target}`);
    await writers[target](join(staging, target), checkpoint, staging);
    // Another run may have got there first.
    if (isMissing(target)) await rename(join(staging, target), join(MODELS, target));
  }
}

function isMissing(target: string): boolean {
  return !existsSync(join(MODELS, target));
}

const known = SOURCES.flatMap(({ writers }) => Object.keys(writers));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = wanted.find((target) => !known.includes(target));
if (unknown !== undefined) {
  console.error(`error: no model is named ${JSON.stringify(unknown)}. Choose from ${known.join(", ")}.`);
  process.exit(1);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
for (const source of SOURCES) {
  const missing = wanted.filter((target) => target in source.writers && isMissing(target));
  if (missing.length > 0) await create(source, missing);
}
