import { basename } from "node:path";
import { importLlama } from "../models/llama/import-llama.ts";
import { TrainingError } from "./errors.ts";

const HUB_REPOSITORY = /^(?:https:\/\/huggingface\.co\/)?([\w.-]+\/[\w.-]+?)\/?$/;

/** The hub's name for the weights that a GGUF file was made from, by its metadata or by where it came from. */
export async function baseOf(path: string, source: string): Promise<string> {
  const options = { sourceType: "filesystem", readTensorInfo: false, logWarnings: false } as const;
  const { metadata } = await (await importLlama()).readGgufFileInfo(path, options);
  const base = namedBase(metadata.general, source);
  if (base) return base;
  throw new TrainingError(
    `${basename(path)} does not say which weights it was made from. Give --base: their name on the hub, ` +
      "such as ibm-granite/granite-4.0-350m, or their folder.",
  );
}

export function namedBase(general: object, source: string): string | undefined {
  const { name = "", source: origin, base_model: parents } = Object(general);
  const repository = (text: unknown): string | undefined => HUB_REPOSITORY.exec(String(text))?.[1];
  const letters = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");
  // A tuned model names the one that it was tuned from, which has other weights.
  const parent = repository(parents?.[0]?.repo_url);
  return (
    repository(origin?.huggingface?.repository) ??
    repository(origin?.repo_url) ??
    (parent && letters(basename(parent)) === letters(name) ? parent : undefined) ??
    /^hf:([\w.-]+\/[\w.-]+)-GGUF(?:[:/]|$)/i.exec(source)?.[1]
  );
}
