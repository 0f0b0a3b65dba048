/** Fails if the package has lost a name in api/names.txt. With --update, adds those that the user docs show. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { posix, resolve } from "node:path";
import manifest from "../../package.json" with { type: "json" };
import { commandNames, loadCommand } from "./commands.ts";
import { exportNames, lostNames, shownIn } from "./names.ts";

const HELD = "api/names.txt";

const read = (path: string): string => readFileSync(path, "utf8");
const sourceOf = (built: string): string => resolve(built.replace(/dist(.*)js$/, "src$1ts"));

const current = [
  ...Object.entries(manifest.exports).flatMap(([subpath, files]) =>
    exportNames(posix.join(manifest.name, subpath), read(sourceOf(files.default))),
  ),
  ...commandNames(await loadCommand(sourceOf(manifest.bin.surecall))),
];
const held = read(HELD).split(/\r?\n/).filter(Boolean);

if (process.argv.includes("--update")) {
  const pages = readdirSync("docs").filter((page) => page.endsWith(".md") && page !== "architecture.md");
  const shown = ["README.md", ...pages.map((page) => `docs/${page}`)].flatMap((page) =>
    shownIn(read(page), current),
  );
  writeFileSync(HELD, `${[...new Set([...held, ...shown])].sort().join("\n")}\n`);
}

const lost = lostNames(held, current);
if (lost.length > 0) {
  console.error(
    `error: The docs have shown these, and they are gone. Restore them, or delete them from ${HELD}.`,
  );
  for (const name of lost) console.error(`  ${name}`);
  process.exitCode = 1;
}
