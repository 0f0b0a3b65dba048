import { ProgressLine } from "../../core/progress-line.ts";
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
  const bytes = { done: 0, total: 0 };
  const status = (): string => `${megabytes(bytes.done)}/${megabytes(bytes.total)} MB`;
  let line: ProgressLine | undefined;
  try {
    const result = await download(({ loaded, total }) => {
      Object.assign(bytes, { done: loaded, total });
      if (line) return line.update();
      line = new ProgressLine(bytes, status, { logEveryMs: 5000 });
      line.note(`Downloading ${source}`);
    });
    line?.note(`Downloaded ${status()}`);
    return result;
  } finally {
    line?.close();
  }
}
