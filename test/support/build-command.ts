import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "./root.ts";

/** The built `surecall`, which starts in half the time that its source takes. */
export const COMMAND = join(ROOT, "dist/cli/main.js");

/** Vitest's global setup, so that no test runs a stale build. */
export function setup(): void {
  execFileSync("npm", ["run", "--silent", "build", "--", "--noCheck"], { cwd: ROOT, stdio: "inherit" });
}
