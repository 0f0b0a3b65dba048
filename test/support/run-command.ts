import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Runs `surecall` from its source, in the repository's root. */
export function runCommand(...args: string[]): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const tsx = ["--import", "tsx", "src/cli/main.ts"];
  return new Promise((resolve) => {
    execFile(process.execPath, [...tsx, ...args], { cwd: ROOT }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
