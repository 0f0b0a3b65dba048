import { execFile } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { COMMAND } from "./build-command.ts";
import { ROOT } from "./root.ts";

/** Runs `surecall` in the repository's root, with a cache folder of its own. */
export async function runCommand(
  ...args: string[]
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const cache = await mkdtemp(join(tmpdir(), "surecall-test-"));
  const env = { ...process.env, XDG_CACHE_HOME: cache };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, [COMMAND, ...args], { cwd: ROOT, env }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  }).finally(() => rm(cache, { recursive: true }));
}
