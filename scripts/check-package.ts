/** Packs the project, and uses the tarball from outside the checkout, as an installed package. Needs no network. */
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../package.json" with { type: "json" };

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "surecall-consumer-"));
const installed = join(project, "node_modules", manifest.name);
process.once("exit", () => rmSync(project, { recursive: true }));

function run(command: string, args: readonly string[], cwd = project): void {
  execFileSync(command, args, { cwd, stdio: "inherit" });
}

/** Only what is linked can be imported, so an undeclared dependency fails as it would for a user. */
function link(name: string): void {
  const target = join(project, "node_modules", name);
  mkdirSync(dirname(target), { recursive: true });
  symlinkSync(join(ROOT, "node_modules", name), target, "junction");
}

function call(model: string): { stdout: string; stderr: string } {
  const flags = ["--functions", join(ROOT, "examples/functions.json"), "--model", join(ROOT, model)];
  const args = [
    join(installed, manifest.bin.surecall),
    "call",
    ...flags,
    "--threads",
    "1",
    "--no-prefix-cache",
  ];
  return spawnSync(process.execPath, [...args, "What is the weather like today in Brooklyn?"], {
    cwd: project,
    encoding: "utf8",
  });
}

const tarball = join(project, `${manifest.name}-${manifest.version}.tgz`);
run("npm", ["pack", "--silent", "--pack-destination", project], ROOT);
run(join(ROOT, "node_modules/.bin/publint"), ["--strict", tarball]);
mkdirSync(installed, { recursive: true });
run("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]);
Object.keys(manifest.dependencies).forEach(link);

// With neither runtime and no @types/node, the published types must hold and the library must run.
copyFileSync(join(ROOT, "scripts/consumer.mts"), join(project, "consumer.mts"));
run(join(ROOT, "node_modules/.bin/tsc"), [
  "--strict",
  "--declaration",
  "--module",
  "nodenext",
  "consumer.mts",
]);
run(process.execPath, ["consumer.mjs"]);
assert.match(call("models/test.gguf").stderr, /^error: .*npm install node-llama-cpp.*\n$/);
assert.match(call("models/test-onnx").stderr, /^error: .*npm install @huggingface\/transformers.*\n$/);

link("node-llama-cpp");
const { stdout, stderr } = call("models/test.gguf");
assert.match(stdout, /^\{"name": "get_current_weather", "arguments": \{.*\}\}\n$/, stderr);
console.log(`The installed command printed ${stdout.trim()}`);
