import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { ROOT } from "../support/root.ts";

/** Makes a user's project: the built package, its dependencies, these other packages, and a page that runs main.ts. */
export function makeProject(folder: string, packages: string[], files: Record<string, string>): void {
  const installed = join(folder, "node_modules", manifest.name);
  execFileSync(join(ROOT, "node_modules/.bin/tsc"), ["--noCheck", "--outDir", join(installed, "dist")], {
    cwd: ROOT,
  });
  copyFileSync(join(ROOT, "package.json"), join(installed, "package.json"));
  for (const name of [...Object.keys(manifest.dependencies), ...packages]) {
    const link = join(folder, "node_modules", name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(ROOT, "node_modules", name), link, "junction");
  }
  const scaffold = {
    "package.json": '{ "type": "module" }',
    "index.html": '<!doctype html><script type="module" src="./main.ts"></script>',
  };
  for (const [name, text] of Object.entries({ ...scaffold, ...files }))
    writeFileSync(join(folder, name), text);
}
