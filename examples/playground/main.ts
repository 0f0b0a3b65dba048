/** `npm run playground -- [FOLDER] [--port N]` builds the page, and serves it with that ONNX model folder. */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { program } from "commander";
import { build } from "vite";
import { serveSite } from "./server.ts";

program
  .name("npm run playground --")
  .argument("[folder]", "an ONNX model to serve beside the page, such as models/test-onnx")
  .option("--port <number>", "the port on 127.0.0.1", "5173")
  .parse();

const [folder] = program.args;
if (folder !== undefined && !existsSync(join(folder, "config.json"))) {
  program.error(`error: ${folder} has no config.json. "npm run models" makes models/test-onnx.`);
}

const site = mkdtempSync(join(tmpdir(), "surecall-playground-"));
process.once("exit", () => rmSync(site, { recursive: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit());
const root = fileURLToPath(new URL(".", import.meta.url));
await build({ root, logLevel: "error", build: { outDir: site } });

// The hub's rule for names holds for served models too.
const name =
  basename(resolve(folder ?? "."))
    .match(/[A-Za-z0-9]+/g)
    ?.join("-") ?? "model";
const { url } = await serveSite(site, {
  port: Number(program.opts().port),
  models: folder === undefined ? {} : { [name]: folder },
}).catch((error: Error) => program.error(`error: choose another --port (${error.message})`));
console.log(`The playground is at ${url}/${folder === undefined ? "" : `?model=/models/${name}`}`);
