import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, it } from "vitest";
import manifest from "../package.json" with { type: "json" };
import { COMMAND } from "./support/build-command.ts";
import { ROOT } from "./support/root.ts";

const MAIN = "src/cli/main.ts";

const commands = new Map(
  [...readFileSync(join(ROOT, MAIN), "utf8").matchAll(/(\w+): async .*import\("\.\/(.*?)"/g)].map(
    ([, name, file]) => [name, `src/cli/${file}`],
  ),
);
const entries = Object.values(manifest.exports).map((entry) =>
  entry.default.replace(/^\.\/dist(.*)js$/, "src$1ts"),
);

const { metafile } = await build({
  absWorkingDir: ROOT,
  entryPoints: [MAIN, ...entries],
  outdir: "unwritten",
  write: false,
  metafile: true,
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
  logLevel: "error",
});

const packageOf = (specifier: string) => specifier.split("/", specifier.startsWith("@") ? 2 : 1).join("/");

/** The files and packages that load with a module. A command's action may import the rest of the command. */
function loadedWith(file: string): string[] {
  const loaded = new Set([file]);
  for (const importer of loaded) {
    for (const { path, kind, external } of metafile.inputs[importer]?.imports ?? []) {
      const isEager = kind === "import-statement" || (importer !== MAIN && path.startsWith("src/cli/"));
      if (isEager && !isBuiltin(path)) loaded.add(external ? packageOf(path) : path);
    }
  }
  return [...loaded];
}

/** Code that serves only these commands. `chat` is built on the entry surecall/node, and gets all of that. */
const OWN_CODE: readonly [RegExp, readonly string[]][] = [
  [/^(src\/server\/|@hono\/)/, ["serve", "chat"]],
  [/^hono$/, ["serve", "extract", "chat"]],
  [/^src\/eval\//, ["eval", "train", "chat"]],
  [/^src\/train\//, ["train"]],
  [/^src\/extract\/job\//, ["extract"]],
  [/^src\/integrations\/queue\//, ["batch", "worker"]],
  [/^src\/(jobs\/(table|workbook)|batch\/output)\//, ["batch", "extract", "eval", "train"]],
  [/^src\/prompters\/inspect/, ["inspect", "models"]],
  [/^src\/integrations\/mcp\/|^@modelcontextprotocol\//, ["chat"]],
];

/** Large or native, so they load at the moment that they are used. */
const ON_DEMAND =
  /^(node-llama-cpp|@huggingface\/transformers|bullmq|ioredis|json-schema-to-typescript|csv-|unpdf|mammoth|postal-mime|html|numfmt|saxes|yauzl|yazl)/;

it('loads only what the library needs with `import "surecall"`', () => {
  const loaded = loadedWith("src/index.ts");
  expect(loaded).toContain("src/models/platform/node.ts");
  const forCommands = [/^src\/(cli|node|jobs|batch\/job)\//, ...OWN_CODE.map(([code]) => code)];
  expect(loaded.filter((file) => forCommands.some((code) => code.test(file)))).toEqual([]);
  expect(loaded.filter((file) => !file.startsWith("src/")).sort()).toEqual([
    "@eslint-community/regexpp",
    "@huggingface/jinja",
    "@huggingface/tokenizers",
    "@noble/hashes",
    "ajv",
    "cli-progress",
    "leven",
    "lru-cache",
    "minisearch",
    "p-limit",
    "stemmer",
  ]);
});

it.each([...commands])("loads no other command's code with `surecall %s`", (name, file) => {
  const otherCommands = [...commands.values()].filter((other) => other !== file);
  const isForeign = (loaded: string) =>
    otherCommands.includes(loaded) ||
    ON_DEMAND.test(loaded) ||
    OWN_CODE.some(([code, owners]) => code.test(loaded) && !owners.includes(name));
  expect([...loadedWith(MAIN), ...loadedWith(file)].filter(isForeign)).toEqual([]);
});

it("imports only the command that is named", () => {
  const asModule = (code: string) => `data:text/javascript,${encodeURIComponent(code)}`;
  const hooks = `
    import { writeSync } from "node:fs";
    export const load = (url, context, next) => (writeSync(1, url + "\\n"), next(url, context));`;
  const preload = `import { register } from "node:module"; register(${JSON.stringify(asModule(hooks))});`;
  const printed = execFileSync(process.execPath, ["--import", asModule(preload), COMMAND, "log", "--help"]);
  const loaded = [...commands].filter(([, file]) =>
    printed.includes(file.replace(/^src(.*)ts$/, "dist$1js")),
  );
  expect(loaded.map(([name]) => name)).toEqual(["log"]);
});

it("imports only packages that the manifest gives a user", () => {
  const { dependencies, optionalDependencies, peerDependencies } = manifest;
  const declared = { ...dependencies, ...optionalDependencies, ...peerDependencies };
  const imported = Object.values(metafile.inputs)
    .flatMap(({ imports }) => imports)
    .filter(({ path, external }) => external && !isBuiltin(path))
    .map(({ path }) => packageOf(path));
  expect(imported).toContain("node-llama-cpp");
  expect(imported.filter((name) => !(name in declared))).toEqual([]);
});
