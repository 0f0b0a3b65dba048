import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import type { Results, Settings } from "./measurement.ts";
import type { PartName } from "./parts.ts";

/** Inside node_modules, so that the bundle finds the packages. */
const BUNDLES = "node_modules/.cache";

/**
 * Runs a part as compiled code, in a process of its own. tsx names every closure as it is made,
 * which slows them several times over, and one part's garbage and optimized code would skew the next.
 */
export async function runPart(name: PartName, settings: Settings): Promise<Results> {
  await mkdir(BUNDLES, { recursive: true });
  const outdir = await mkdtemp(join(BUNDLES, "bench-"));
  try {
    await build({
      entryPoints: ["bench/speed/part-process.ts"],
      outdir,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      splitting: true,
      platform: "node",
      format: "esm",
      packages: "external",
      alias: { "#platform": "./src/models/platform/node.ts" },
    });
    const child = fork(join(outdir, "part-process.mjs"), [name, JSON.stringify(settings)], {
      execArgv: ["--expose-gc"],
      // The ONNX peer loads its model before surecall could opt out.
      env: { ...process.env, ORT_DISABLE_TELEMETRY: "1" },
    });
    let results: Results | undefined;
    child.on("message", (message) => {
      results = message as Results;
    });
    const [code, signal] = await once(child, "close");
    if (!results)
      throw new Error(`The part "${name}" ended with ${signal ?? `status ${code}`} and no results.`);
    return results;
  } finally {
    await rm(outdir, { recursive: true });
  }
}
