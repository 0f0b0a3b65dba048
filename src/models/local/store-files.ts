import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { reasonOf } from "../../core/errors.ts";
import { ModelLoadError } from "../errors.ts";
import type { Warn } from "./model-store.ts";

const isMissing = (error: unknown): boolean => ["ENOENT", "ENOTDIR"].includes(Object(error).code);

/**
 * The files at most `depth` names below a folder, as relative paths with `/`, in order. Links are followed,
 * and a broken one counts as a file. Hidden files, such as those that macOS adds, are left out.
 */
export async function filesIn(folder: string, depth: number, warn: Warn): Promise<string[]> {
  const names = await readdir(folder).catch((error): string[] => {
    if (!isMissing(error)) warn(`Cannot read ${folder}: ${reasonOf(error)}.`);
    return [];
  });
  const files: string[] = [];
  for (const name of names.filter((name) => !name.startsWith(".")).sort()) {
    const path = join(folder, name);
    const found = await stat(path).catch(() => undefined);
    if (!found?.isDirectory()) files.push(name);
    else if (depth > 1)
      files.push(...(await filesIn(path, depth - 1, warn)).map((file) => `${name}/${file}`));
  }
  return files;
}

/** A store's own small file, as `parse` reads it. Undefined if there is no such file. */
export async function readRecord<T>(path: string, parse: (text: string) => T): Promise<T | undefined> {
  // Imported here, so that a program which uses no store does not load the decoders.
  const { decodeText } = await import("../../core/text-file.ts");
  try {
    return parse(decodeText(await readFile(path)));
  } catch (cause) {
    if (isMissing(cause)) return undefined;
    throw new ModelLoadError(`Cannot read ${path}: ${reasonOf(cause)}`, { cause });
  }
}
