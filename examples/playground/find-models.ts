import { existsSync, readdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** Where `npm run models` puts what it makes. */
const MODELS = fileURLToPath(new URL("../../models", import.meta.url));

export function isModel(folder: string): boolean {
  return existsSync(join(folder, "config.json"));
}

/** The hub's rule for names holds for served models too. */
export function servedName(folder: string): string {
  return (
    basename(resolve(folder))
      .match(/[A-Za-z0-9]+/g)
      ?.join("-") ?? "model"
  );
}

/** The ONNX models in a folder, by their served names. */
export function findModels(parent = MODELS): Record<string, string> {
  const folders = existsSync(parent) ? readdirSync(parent).map((name) => join(parent, name)) : [];
  const models = folders.filter((folder) => isModel(folder) && existsSync(join(folder, "onnx")));
  return Object.fromEntries(models.map((folder) => [servedName(folder), folder]));
}
