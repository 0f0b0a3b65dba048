import { execFile } from "node:child_process";
import { freemem } from "node:os";
import { promisify } from "node:util";

/** The bytes of main memory that this process can take without making the system swap. */
export async function availableMemory(): Promise<number> {
  // Node knows a container's limit from 20.13 on.
  const own = process.availableMemory?.() ?? freemem();
  if (process.platform !== "darwin") return own;
  // There Node counts only free pages, of which macOS keeps few, since it fills them with caches.
  const report = await promisify(execFile)("/usr/bin/vm_stat").catch(() => undefined);
  return Math.max(own, availableIn(report?.stdout ?? ""));
}

/** The bytes that are free, or that macOS can reclaim, in the output of `vm_stat`. */
export function availableIn(report: string): number {
  const pageSize = Number(/page size of (\d+) bytes/.exec(report)?.[1] ?? 0);
  const counts = [...report.matchAll(/^Pages (?:free|inactive|speculative): +(\d+)/gm)];
  return pageSize * counts.reduce((sum, [, pages]) => sum + Number(pages), 0);
}
