import { basename, resolve } from "node:path";
import { InvalidArgumentError } from "../../core/errors.ts";
import { findStoredGguf } from "../local/stores.ts";
import type { Training } from "../model.ts";
import { readTrainedFolder } from "../trained/trained-folder.ts";
import { findAdapter } from "./adapter.ts";
import { findGguf } from "./gguf-source.ts";

/** What a source and the option `lora` stand for. Paths are absolute. */
export interface ModelFiles {
  /** Undefined for weights that must be downloaded. */
  readonly weights: string | undefined;
  readonly adapter: string | undefined;
  readonly name?: string;
  readonly training?: Training;
}

export async function findModelFiles(source: string, lora: string | undefined): Promise<ModelFiles> {
  const trained = await readTrainedFolder(source);
  if (!trained) {
    const weights = (await findStoredGguf(source)) ?? findGguf(source);
    return { weights, adapter: lora === undefined ? undefined : findAdapter(lora) };
  }
  if (lora !== undefined) {
    throw new InvalidArgumentError(`lora (--lora) does not apply: ${source} is a trained model.`);
  }
  return {
    weights: resolve(source, trained.weights),
    adapter: trained.adapter && findAdapter(resolve(source, trained.adapter)),
    name: basename(resolve(source)),
    training: {
      functions: trained.functions,
      calibration: trained.calibration,
      ...(trained.schema !== undefined && { hasSchema: true }),
      ...(trained.stopsAtResults && { stopsAtResults: true }),
    },
  };
}
