import { join } from "node:path";
import { reasonOf } from "../../core/errors.ts";
import { DEFAULT_MODEL } from "../default-model.ts";
import { downloadFolder, findDownloaded } from "../llama/downloads.ts";
import { importLlama } from "../llama/import-llama.ts";
import { isModelFile } from "./gguf-files.ts";
import type { StoredModel, Warn } from "./model-store.ts";
import { filesIn } from "./store-files.ts";
import { STORES, searchStore } from "./stores.ts";

/** The models of other programs, then those that were downloaded, and the folders that were searched. */
export async function findLocalModels(warn: Warn): Promise<{ folders: string[]; models: StoredModel[] }> {
  const found = { folders: [] as string[], models: [] as StoredModel[] };
  for (const store of Object.values(STORES)) {
    try {
      const { folders, models } = await searchStore(store, warn);
      found.folders.push(...folders);
      found.models.push(...models);
    } catch (error) {
      warn(`${store.program}'s models are left out. ${reasonOf(error)}`);
    }
  }
  return {
    folders: [...found.folders, downloadFolder()],
    models: [...found.models, ...(await listDownloads(warn))],
  };
}

/** A download's name does not tell its source, so it goes by its path, unless it is the default model. */
async function listDownloads(warn: Warn): Promise<StoredModel[]> {
  const files = (await filesIn(downloadFolder(), 2, warn)).filter(isModelFile);
  if (files.length === 0) return [];
  const defaultPath = await findDownloaded(await importLlama(), DEFAULT_MODEL);
  return files
    .map((file) => join(downloadFolder(), file))
    .map((path) => ({ source: path === defaultPath ? DEFAULT_MODEL : path, locate: async () => path }));
}
