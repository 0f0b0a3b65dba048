import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The built `surecall`, which starts in half the time that its source takes. */
export const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** Vitest's global setup, so that no test runs a stale build. */
export function setup(): void {
  execFileSync("npm", ["run", "--silent", "build", "--", "--noCheck"], { cwd: ROOT, stdio: "inherit" });
}
