import { mkdir, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Weight } from "../../scripts/models/checkpoint.ts";
import { ggufFile, ggufValue } from "../../scripts/models/gguf-file.ts";
import { TRAINED_FILE, TRAINED_FORMAT, type TrainedModel } from "../../src/models/trained/trained-folder.ts";
import { TEST_GGUF } from "./test-models.ts";

export interface AdapterSpec {
  /** Adapters with other seeds have other weights. */
  readonly seed?: number;
  readonly architecture?: string;
  /** The tensors' shapes, by name. */
  readonly shapes?: Readonly<Record<string, number[]>>;
}

/** Rank 2, on the test model's first value projection. */
export const ADAPTER_SHAPES = {
  "blk.0.attn_v.weight.lora_a": [2, 576],
  "blk.0.attn_v.weight.lora_b": [192, 2],
};

/** A real LoRA adapter for the test model, with arbitrary weights. */
export function adapterFile({
  seed = 1,
  architecture = "llama",
  shapes = ADAPTER_SHAPES,
}: AdapterSpec = {}): Buffer {
  const metadata = {
    "general.architecture": ggufValue.text(architecture),
    "general.type": ggufValue.text("adapter"),
    "adapter.type": ggufValue.text("lora"),
    "adapter.lora.alpha": ggufValue.real(2),
  };
  const tensors = Object.entries(shapes).map(([name, shape]): [string, Weight] => {
    const length = shape.reduce((product, size) => product * size);
    return [name, { shape, values: Float32Array.from({ length }, (_, i) => Math.sin(seed * (i + 1)) / 10) }];
  });
  return Buffer.concat(ggufFile(metadata, tensors, "f32"));
}

/** Writes a trained folder on the test model, and returns its path. */
export async function writeTrainedFolder(
  folder: string,
  fields: Partial<TrainedModel> = {},
  adapter = adapterFile(),
): Promise<string> {
  const trained: TrainedModel = {
    format: TRAINED_FORMAT,
    weights: "base.gguf",
    adapter: "adapter.gguf",
    base: "HuggingFaceTB/SmolLM2-135M-Instruct",
    functions: [],
    calibration: undefined,
    ...fields,
  };
  await mkdir(folder, { recursive: true });
  await symlink(TEST_GGUF, join(folder, "base.gguf"));
  await writeFile(join(folder, "adapter.gguf"), adapter);
  await writeFile(join(folder, TRAINED_FILE), JSON.stringify(trained));
  return folder;
}
