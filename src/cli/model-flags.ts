import { homedir } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError as InvalidFlagError, Option } from "commander";
import { InvalidArgumentError } from "../core/errors.ts";
import { integerFrom } from "../core/option-rules.ts";
import { type GeneratorSettings, generatorOptions, PROMPTERS } from "../jobs/generator-settings.ts";
import { DEFAULT_MODEL, DEFAULT_MODEL_SIZE } from "../models/default-model.ts";
import type { HuggingfaceModel } from "../models/huggingface/huggingface-model.ts";
import { downloadFolder, findDownloaded } from "../models/llama/downloads.ts";
import { importLlama } from "../models/llama/import-llama.ts";
import type { LlamaModel } from "../models/llama/llama-model.ts";
import { loadModel, type Runtime, runtimeOf } from "../models/load-model.ts";
import type { TextPrompter } from "../prompters/prompter.ts";
import { parseNumber } from "./number-flag.ts";

export interface ModelFlags extends GeneratorSettings {
  readonly model: string;
  readonly lora?: string;
  readonly runtime?: Runtime;
  readonly threads?: number;
  readonly contextSize?: number;
  readonly gpu?: "auto" | "cuda" | "metal" | "vulkan" | "off";
  readonly gpuLayers?: number;
  readonly parallel?: number;
  /** A folder, or false for `--no-prefix-cache`. */
  readonly prefixCache?: string | false;
  readonly device?: string;
  readonly dtype?: string;
}

const SOURCES =
  "a .gguf file, a trained folder, hf:owner/repo:QUANT, ollama:NAME:TAG, lmstudio:NAME, an ONNX folder or owner/repo";

function modelOption(): Option {
  return new Option("-m, --model <source>", SOURCES).default(DEFAULT_MODEL);
}

/** For a command that takes several models. Its value is a list. */
export function modelsOption(help: string): Option {
  return new Option("-m, --model <source...>", `${SOURCES}; ${help}`).default([DEFAULT_MODEL], DEFAULT_MODEL);
}

/** The flags of every command that runs a model. */
export function addSourceFlags(command: Command, model: Option = modelOption()): Command {
  command.optionsGroup("Model:").addOption(model);
  return addLoadFlags(command).addOption(
    oneOf("--prompter <name>", "in place of the model's own", Object.keys(PROMPTERS)),
  );
}

/** With those that bear on functions. */
export function addModelFlags(command: Command, model?: Option): Command {
  return addSourceFlags(command, model)
    .addOption(oneOf("--key-order <order>", "the order of the arguments", ["any", "schema"]))
    .option(
      "--shortlist <count>",
      "offer only this many functions, those that fit best (default: all)",
      parseCount,
    );
}

/** Checked here, since a generator is made only after the model has loaded. */
function parseCount(text: string): number {
  const count = parseNumber(text);
  const [expected, holds] = integerFrom(1);
  if (!holds(count)) throw new InvalidFlagError(`It must be ${expected}.`);
  return count;
}

/** The flags that say how a model is loaded. */
export function addLoadFlags(command: Command): Command {
  return command
    .optionsGroup("Model:")
    .option("--lora <file>", "a LoRA adapter in GGUF, for llama.cpp")
    .addOption(oneOf("--runtime <name>", "where the source does not tell", ["llama", "onnx"]))
    .option("--threads <count>", "CPU threads (default: the available cores)", parseNumber)
    .option("--context-size <tokens>", "room for prompt and reply (default: up to 8192)", parseNumber)
    .addOption(oneOf("--gpu <kind>", "llama.cpp's GPU", ["auto", "cuda", "metal", "vulkan", "off"]))
    .option(
      "--gpu-layers <count>",
      "layers that llama.cpp puts on the GPU (default: all that fit)",
      parseNumber,
    )
    .option(
      "--parallel <count>",
      "requests that llama.cpp runs at once (default: as memory allows)",
      parseNumber,
    )
    .option(
      "--prefix-cache <folder>",
      "where llama.cpp's state for the functions is kept between runs (default: ~/.cache/surecall)",
    )
    .option("--no-prefix-cache", "keep nothing between runs")
    .option("--device <name>", "the ONNX device, such as cpu or cuda")
    .option("--dtype <name>", "the ONNX weights, such as fp16 or q4");
}

function oneOf(flags: string, help: string, choices: string[]): Option {
  return new Option(flags, help).choices(choices);
}

export function prompterFromFlags(flags: ModelFlags): TextPrompter | undefined {
  return generatorOptions(flags).prompter;
}

/** Unlike `loadModel`, this refuses a flag that is meant for the other runtime. */
export async function loadFromFlags(
  flags: ModelFlags,
  memoryShare?: number,
): Promise<LlamaModel | HuggingfaceModel> {
  const {
    model,
    runtime = runtimeOf(model),
    threads,
    contextSize,
    gpu,
    gpuLayers,
    parallel,
    device,
    dtype,
  } = flags;
  const common = { runtime, threads, contextSize };
  if (runtime === "llama") {
    refuse({ "--device": device, "--dtype": dtype }, `${model} runs on llama.cpp`);
    const prefixCache = flags.prefixCache === false ? undefined : (flags.prefixCache ?? defaultPrefixCache());
    if (model === DEFAULT_MODEL) await announceDefaultDownload();
    return loadModel(model, {
      ...common,
      lora: flags.lora,
      gpu: gpu === "off" ? false : gpu,
      gpuLayers,
      parallel,
      memoryShare,
      prefixCache,
    });
  }
  refuse(
    {
      "--lora": flags.lora,
      "--gpu": gpu,
      "--gpu-layers": gpuLayers,
      "--parallel": parallel,
      "--prefix-cache": flags.prefixCache || undefined,
    },
    `${model} runs on ONNX`,
  );
  return loadModel(model, { ...common, device, dtype });
}

/** Whoever gives no --model may not expect a download, so its size is said before the hub is asked anything. */
async function announceDefaultDownload(): Promise<void> {
  if (await findDownloaded(await importLlama(), DEFAULT_MODEL)) return;
  console.error(
    `The default model is a download of ${DEFAULT_MODEL_SIZE}, which is kept in ${downloadFolder()}.\n` +
      "To use one that you have, stop with Ctrl-C and give --model. `surecall models` lists them.",
  );
}

function defaultPrefixCache(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "surecall");
}

function refuse(flags: Record<string, unknown>, reason: string): void {
  const given = Object.keys(flags).find((flag) => flags[flag] !== undefined);
  if (given) throw new InvalidArgumentError(`${given} does not apply: ${reason}.`);
}
