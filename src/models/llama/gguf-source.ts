import { statSync } from "node:fs";
import { resolve } from "node:path";
import type * as LlamaCpp from "node-llama-cpp";
import { reasonOf } from "../../core/errors.ts";
import { ModelNotFoundError } from "../errors.ts";
import { withProgress } from "../platform/progress-bar.ts";
import { downloadFolder, findDownloaded, folderOfUrl, recordDownload } from "./downloads.ts";
import type { LlamaOptions } from "./llama-options.ts";

const HUB_SOURCE = /^(hf:|huggingface:|hf\.co\/|huggingface\.co\/)/;
const URL_SOURCE = /^https?:\/\//;

/** The absolute path of a local file, or undefined for a source that must be downloaded. */
export function findGguf(source: string): string | undefined {
  if (HUB_SOURCE.test(source) || URL_SOURCE.test(source)) return undefined;
  const path = resolve(source);
  const found = statSync(path, { throwIfNoEntry: false });
  if (found?.isFile()) return path;
  if (found?.isDirectory())
    throw new ModelNotFoundError(
      `There is no model file at ${path}: it is a folder, and holds no trained model.`,
    );
  throw new ModelNotFoundError(
    `There is no model file at ${path}. To download one, use hf:owner/repo:QUANT.`,
  );
}

/** The path of the file in the cache. If it is there already, the network is not used. */
export async function downloadGguf(
  runtime: typeof LlamaCpp,
  source: string,
  options: LlamaOptions,
): Promise<string> {
  const { cacheDir, signal } = options;
  const directory = cacheDir || downloadFolder();
  const cached = await findDownloaded(runtime, source, directory);
  if (cached !== undefined) return cached;
  try {
    await checkReachable(source, signal);
    const path = await withProgress(source, options, (report) =>
      runtime.resolveModelFile(source, {
        directory: URL_SOURCE.test(source) ? folderOfUrl(source, directory) : directory,
        signal,
        headers: headersUntilAborted(signal),
        // Its own display writes to stdout.
        cli: false,
        onProgress: ({ downloadedSize, totalSize }) => {
          if (totalSize > 0) report({ loaded: downloadedSize, total: totalSize });
        },
      }),
    );
    // An aborted download resolves too, with the path of a file that is not there.
    signal?.throwIfAborted();
    // A folder that cannot be written may still hold the model.
    await recordDownload(source, directory, path).catch(() => undefined);
    return path;
  } catch (cause) {
    signal?.throwIfAborted();
    throw new ModelNotFoundError(`Could not download ${source}: ${reasonOf(cause)}`, { cause });
  }
}

/**
 * node-llama-cpp's downloader, ipull, ignores an abort between its retries, which go on for twelve minutes and
 * then reject unhandled. It reads these headers before each request, so an error from them is what stops it:
 * `name` ends the retries for a part of the file, and `bail` those for its size.
 */
function headersUntilAborted(signal: AbortSignal | undefined): Record<string, string> {
  return {
    get accept(): string {
      if (!signal?.aborted) return "*/*";
      throw Object.assign(new Error("The download was aborted."), { name: "AbortError", bail: true });
    },
  };
}

/**
 * Fails early, because node-llama-cpp would silently keep retrying an unreachable server. Any status passes.
 */
async function checkReachable(source: string, signal: AbortSignal | undefined): Promise<void> {
  const hub = process.env.MODEL_ENDPOINT || process.env.HF_ENDPOINT || "https://huggingface.co";
  const url = new URL(URL_SOURCE.test(source) ? source : hub);
  await fetch(url, { method: "HEAD", redirect: "manual", signal }).catch((cause) => {
    throw new Error(`it is not in the cache, and ${url.host} cannot be reached.`, { cause });
  });
}
