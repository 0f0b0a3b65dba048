import { execFile } from "node:child_process";
import { readdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";

const PERMISSION = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission";

/**
 * Runs a script under Node's permission model, which keeps its `fs` calls inside the directory and lets it
 * start no process. That guards against mistakes and is NOT a sandbox: the script can still use the network
 * and signal other processes, and Node makes no promise against hostile code. For that, use a container.
 */
export async function runScript(directory: string, script: string, signal?: AbortSignal): Promise<string> {
  const cwd = await realpath(directory);
  // The permission model follows links wherever they lead.
  if (await holdsLink(cwd)) throw new Error("No script is run while the project holds a symbolic link.");
  const flags = [PERMISSION, "--no-warnings", `--allow-fs-read=${cwd}`, `--allow-fs-write=${cwd}`];
  const limits = { timeout: 10_000, killSignal: "SIGKILL", signal } as const;
  try {
    const { stdout, stderr } = await promisify(execFile)(process.execPath, [...flags, script], {
      cwd,
      env: {},
      ...limits,
    });
    return stdout + stderr;
  } catch (error) {
    const {
      killed,
      code,
      stdout = "",
      stderr = "",
    } = error as { killed?: boolean; code?: unknown; stdout?: string; stderr?: string };
    throw new Error(`The script ${killed ? "took too long" : `failed (${code})`}.\n${stdout}${stderr}`);
  }
}

async function holdsLink(folder: string): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isSymbolicLink() || (entry.isDirectory() && (await holdsLink(join(folder, entry.name)))))
      return true;
  }
  return false;
}
