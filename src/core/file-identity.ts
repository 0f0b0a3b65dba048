import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";

/** The path behind any links. Some drives on Windows cannot tell it, and then the path itself serves. */
export function realPathOf(path: string): Promise<string> {
  return realpath(path).catch(() => resolve(path));
}

/** Equal for two paths of one file, through any link, also where the file does not exist yet. */
export async function fileIdentity(path: string): Promise<string> {
  const found = await stat(path, { bigint: true }).catch(() => undefined);
  // Some network drives on Windows give every file the number 0.
  if (found?.ino) return `${found.dev} ${found.ino}`;
  const real = found ? await realPathOf(path) : join(await realPathOf(dirname(path)), basename(path));
  return ["win32", "darwin"].includes(process.platform) ? real.toLowerCase() : real;
}
