import { SingleBar } from "cli-progress";
import { printable } from "../../core/terminal.ts";
import type { LoadOptions } from "../load-options.ts";
import type { Download } from "./platform.ts";

const megabytes = (bytes: number): number => Math.ceil(bytes / 1e6);

/** The bar appears with the first report, so a cached model prints nothing. */
export async function withProgress<T>(
  source: string,
  { onProgress }: LoadOptions,
  download: Download<T>,
): Promise<T> {
  if (onProgress) return download(onProgress);
  const bar = new SingleBar({
    stream: process.stderr,
    format: "Downloading {source} [{bar}] {value}/{total} MB",
    barsize: 20,
    noTTYOutput: true,
    notTTYSchedule: 5000,
  });
  let started = false;
  try {
    return await download(({ loaded, total }) => {
      if (!started) bar.start(megabytes(total), 0, { source: printable(source) });
      started = true;
      bar.setTotal(megabytes(total));
      bar.update(megabytes(loaded));
    });
  } finally {
    bar.stop();
  }
}
