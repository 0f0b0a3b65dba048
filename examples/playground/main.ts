/** `npm run playground -- [FOLDER] [--port N]` builds the page, and serves it with that ONNX model and those in models/. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { program } from "commander";
import { build } from "vite";
import { refuseRepeatedFlags } from "../../src/cli/repeated-flags.ts";
import { findModels, isModel, servedName } from "./find-models.ts";
import { serveSite } from "./server.ts";

program
  .name("npm run playground --")
  .argument("[folder]", "an ONNX model to serve beside the page, such as models/test-onnx")
  .option("--port <number>", "the port on 127.0.0.1", "5173");
refuseRepeatedFlags(program).parse();

const [folder] = program.args;
if (folder !== undefined && !isModel(folder)) {
  program.error(`error: ${folder} has no config.json. "npm run models" makes models/test-onnx.`);
}

const site = mkdtempSync(join(tmpdir(), "surecall-playground-"));
process.once("exit", () => rmSync(site, { recursive: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
const root = fileURLToPath(new URL(".", import.meta.url));
await build({ root, logLevel: "error", build: { outDir: site } });

const models = { ...findModels(), ...(folder !== undefined && { [servedName(folder)]: folder }) };
const { url } = await serveSite(site, { port: Number(program.opts().port), models }).catch((error: Error) =>
  program.error(`error: choose another --port (${error.message})`),
);
const addressOf = (name: string): string => `${url}/?model=/models/${name}`;
console.log(`The playground is at ${folder === undefined ? `${url}/` : addressOf(servedName(folder))}`);
if (folder === undefined) {
  for (const name of Object.keys(models)) console.log(`With no download: ${addressOf(name)}`);
}
