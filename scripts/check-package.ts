/** Packs the project, installs the tarball without GPU builds as docs/install.md says, and uses it from outside the checkout. */
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };
import lock from "../package-lock.json" with { type: "json" };

/** Even the smallest GPU build would take the install over this. */
const MOST_MEGABYTES = 220;

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "surecall-consumer-"));
const packages = join(project, "node_modules");
const installed = join(packages, manifest.name);
process.once("exit", () => rmSync(project, { recursive: true }));

const NPM = process.env.npm_execpath ?? assert.fail("Run this as `npm run check:package`.");

/** Node runs each script itself, since on Windows the commands are batch files, which need a shell. */
function run(script: string, args: readonly string[], cwd = project): void {
  execFileSync(process.execPath, [script, ...args], { cwd, stdio: "inherit" });
}

function scriptOf(name: string, command = name): string {
  const folder = join(ROOT, "node_modules", name);
  const { bin } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  return join(folder, typeof bin === "string" ? bin : bin[command]);
}

function call(model: string): { stdout: string; stderr: string } {
  const flags = ["--schema", join(installed, "examples/tickets/label.json"), "--model", join(ROOT, model)];
  const args = [
    "call",
    ...flags,
    "--threads",
    "1",
    "--no-prefix-cache",
    "A billing error: I was charged twice.",
  ];
  const options = { cwd: project, encoding: "utf8" } as const;
  return process.platform === "win32"
    ? spawnSync(process.execPath, [join(installed, manifest.bin.surecall), ...args], options)
    : spawnSync(join(packages, ".bin/surecall"), args, options);
}

function installForCpu(tarball: string): void {
  const page = readFileSync(join(ROOT, "docs/install.md"), "utf8");
  const documented = /^```json\r?\n(.*?)^```/ms.exec(page);
  assert.ok(documented, "docs/install.md shows no package.json");
  writeFileSync(join(project, "package.json"), documented[1]);
  // `npm ci` has cached the locked versions. node-llama-cpp is resolved anew, or no override would apply to it.
  const kept = Object.entries(lock.packages).filter(([path]) => !path.includes("node-llama-cpp"));
  const seed = { ...lock, packages: Object.fromEntries(kept) };
  writeFileSync(join(project, "package-lock.json"), JSON.stringify(seed));
  run(NPM, ["install", "--prefix", project, "--prefer-offline", "--no-audit", "--no-fund", tarball]);
}

function megabytesIn(folder: string): number {
  const sizes = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => statSync(join(entry.parentPath, entry.name)).size);
  return Math.round(sizes.reduce((sum, size) => sum + size, 0) / 1e6);
}

function brokenLinksOf(page: string): string[] {
  const prose = readFileSync(join(installed, page), "utf8").replace(/^```.*?^```|`[^`\n]*`/gms, "");
  return [...prose.matchAll(/\]\(([^)\s#]+)/g)]
    .filter(([, link]) => !URL.canParse(link) && !existsSync(join(installed, dirname(page), link)))
    .map(([, link]) => `${page} links to ${link}`);
}

const tarball = join(project, `${manifest.name}-${manifest.version}.tgz`);
// `npm ci` has checked the types.
run(NPM, ["run", "--silent", "build", "--", "--noCheck"], ROOT);
run(NPM, ["pack", "--silent", "--ignore-scripts", "--pack-destination", project], ROOT);
installForCpu(tarball);
run(scriptOf("publint"), ["--strict", "--pack", "false", installed]);

const megabytes = megabytesIn(packages);
console.log(`The install takes ${megabytes} MB`);
assert.deepEqual(
  readdirSync(join(packages, "@node-llama-cpp")).filter((name) => /cuda|vulkan/.test(name)),
  [],
);
assert.ok(megabytes <= MOST_MEGABYTES, `The install has grown past ${MOST_MEGABYTES} MB`);

const docs = readdirSync(join(installed, "docs")).filter((name) => name.endsWith(".md"));
assert.deepEqual(["README.md", ...docs.map((name) => `docs/${name}`)].flatMap(brokenLinksOf), []);

const { stdout, stderr } = call("models/granite.gguf");
assert.match(stdout, /^\{"category": "billing", "urgent": (true|false)\}\n$/, stderr);
console.log(`The installed command printed ${stdout.trim()}`);

// With neither runtime and no @types/node, the published types must hold and the library must run.
for (const name of ["node-llama-cpp", "@types/node"])
  rmSync(join(packages, name), { recursive: true, force: true });
copyFileSync(join(ROOT, "scripts/consumer.mts"), join(project, "consumer.mts"));
run(scriptOf("typescript", "tsc"), ["--strict", "--declaration", "--module", "nodenext", "consumer.mts"]);
run("consumer.mjs", []);
assert.match(call("models/granite.gguf").stderr, /^error: .*npm install node-llama-cpp.*\n$/);
assert.match(call("models/test-onnx").stderr, /^error: .*npm install @huggingface\/transformers.*\n$/);
