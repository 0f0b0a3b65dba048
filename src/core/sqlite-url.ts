import { resolve } from "node:path";

/** A path as libsql takes it. It refuses the usual URL of a Windows share, which has a host. */
export function sqliteUrl(path: string): string {
  return `file:${encodeURIComponent(resolve(path))}`;
}
