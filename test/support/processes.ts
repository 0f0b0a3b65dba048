import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { afterAll } from "vitest";

const CACHE = fileURLToPath(new URL("../../node_modules/.cache", import.meta.url));

/** Compiles a script once, for a test file that starts it many times. It lies where it can find the packages. */
export async function bundle(script: URL): Promise<string> {
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(join(CACHE, "script-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const outfile = join(folder, "script.mjs");
  await build({
    entryPoints: [fileURLToPath(script)],
    outfile,
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
  return outfile;
}

/** With `fileBlocks`, the kernel refuses to let a file grow past that size: a full disk that needs no root. */
export function runScript(
  script: string,
  args: string[],
  { fileBlocks }: { fileBlocks?: number } = {},
): Promise<{ code: unknown; stdout: string; stderr: string }> {
  const limit = fileBlocks === undefined ? [] : ["sh", "-c", `ulimit -f ${fileBlocks} && exec "$@"`, "sh"];
  const [command, ...rest] = [...limit, process.execPath, script, ...args];
  return new Promise((resolve) => {
    execFile(command, rest, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}
