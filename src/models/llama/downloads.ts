import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import type * as LlamaCpp from "node-llama-cpp";
import { partsOfGguf } from "../local/gguf-files.ts";

/** node-llama-cpp's own folder, so that its command and surecall share what they download. */
export function downloadFolder(): string {
  return join(homedir(), ".node-llama-cpp", "models");
}

/** node-llama-cpp names a download after the end of its URL alone, so each URL needs a folder of its own. */
export function folderOfUrl(url: string, directory: string): string {
  return join(directory, `url-${keyOf(url)}`);
}

/** The path of a source that was downloaded before. The network is not used. */
export async function findDownloaded(
  runtime: typeof LlamaCpp,
  source: string,
  directory = downloadFolder(),
): Promise<string | undefined> {
  const name = await readFile(recordOf(source, directory), "utf8").catch(() => "");
  const path = join(directory, name);
  if (name !== "" && partsOfGguf(path).every((part) => existsSync(part))) return path;
  return runtime.resolveModelFile(source, { directory, download: false }).catch(() => undefined);
}

/** Only the server knows which file a URL or a repository without a tag means, so its answer is kept. */
export async function recordDownload(source: string, directory: string, path: string): Promise<void> {
  const record = recordOf(source, directory);
  await mkdir(dirname(record), { recursive: true });
  await writeFile(record, relative(directory, path));
}

function recordOf(source: string, directory: string): string {
  return join(directory, ".sources", keyOf(source));
}

/** A hash, since a URL can be long and can hold a secret. */
function keyOf(source: string): string {
  return createHash("sha256").update(source).digest("hex").slice(0, 16);
}
