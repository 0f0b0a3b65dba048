import fs from "node:fs/promises";
import { syncBuiltinESMExports } from "node:module";
import { dirname } from "node:path";
import { onTestFinished, vi } from "vitest";

const refusal = (code: string) => Promise.reject(Object.assign(new Error(code), { code }));

/** Until the test ends, files behave as on Windows, on a drive that has no file numbers and no real paths. */
export function useWindowsFiles(): void {
  const { open, rm, stat } = fs;
  const folders = new Map<fs.FileHandle, string>();
  const spies = [
    vi.spyOn(fs, "open").mockImplementation(async (path, flags, mode) => {
      const file = await open(path, flags, mode);
      if (String(flags).startsWith("a")) file.truncate = () => refusal("EPERM");
      folders.set(file, dirname(String(path)));
      return file;
    }),
    vi.spyOn(fs, "rm").mockImplementation((path, options) => {
      const isInUse = [...folders].some(([file, folder]) => file.fd >= 0 && folder === path);
      return isInUse ? refusal("ENOTEMPTY") : rm(path, options);
    }),
    vi
      .spyOn(fs, "stat")
      .mockImplementation(async (path, options) =>
        Object.assign(await stat(path, options), { ino: options?.bigint ? 0n : 0 }),
      ),
    vi.spyOn(fs, "realpath").mockImplementation(() => refusal("EISDIR")),
  ];
  syncBuiltinESMExports();
  onTestFinished(() => {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  });
}
