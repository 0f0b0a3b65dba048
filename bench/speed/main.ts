import { existsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { Command, Option } from "commander";
import { parseNumber } from "../../src/cli/number-flag.ts";
import { availableCores } from "../../src/models/platform/cores.ts";
import { CPU_TIME_VARIABLE } from "./calls/stopwatch.ts";
import { PART_NAMES, type PartName } from "./parts.ts";
import { runPart } from "./run-part.ts";
import { formatResults } from "./tables.ts";
import { type Figures, writeDocs } from "./write-docs.ts";

interface Options {
  readonly only: readonly PartName[];
  readonly scale: number;
  readonly threads: number;
  readonly cpuTime?: boolean;
  readonly write?: boolean;
}

const DATA_FILES: Partial<Record<PartName, string>> = {
  masks: "maskbench.jsonl.gz",
  gguf: "bfcl.jsonl.gz",
  onnx: "bfcl.jsonl.gz",
  prefix: "bfcl.jsonl.gz",
};

const command: Command = new Command("bench")
  .description("Times surecall and its peers in turn, on the same work and threads.")
  .argument("[folder]", "holds maskbench.jsonl.gz and bfcl.jsonl.gz", ".")
  .addOption(
    new Option("--only <parts...>", "run only these").choices(PART_NAMES).default(
      PART_NAMES.filter((name) => name !== "memory"),
      "all but memory",
    ),
  )
  .option("--scale <factor>", "scales the number of cases", parseNumber, 1)
  .option("--threads <count>", "CPU threads for the models", parseNumber, availableCores())
  .addOption(new Option("--cpu-time", "time by CPU time, on a busy machine").conflicts("write"))
  .option("--write", "put the figures into docs/speed.md and bench/speed/README.md")
  .action(run);

await command.parseAsync();

async function run(folder: string, { only, scale, threads, cpuTime, write }: Options): Promise<void> {
  // npm runs scripts from the package's folder, and keeps the user's own in INIT_CWD.
  const data = resolve(process.env.INIT_CWD ?? "", folder);
  const missing = only
    .flatMap((name) => DATA_FILES[name] ?? [])
    .find((file) => !existsSync(join(data, file)));
  if (missing)
    command.error(`error: ${data} has no ${missing}. bench/speed/README.md says where it comes from.`);
  if (!(scale > 0)) command.error("error: --scale must be above 0.");
  if (!Number.isInteger(threads) || threads < 1 || threads > availableCores()) {
    command.error(`error: --threads must be an integer from 1 to ${availableCores()}, the cores available.`);
  }
  if (cpuTime) process.env[CPU_TIME_VARIABLE] = "1";

  const machine = describeMachine(threads);
  const figures: Figures = {};
  for (const name of only) {
    console.error(`Running ${name}...`);
    const results = await runPart(name, { data, scale, threads });
    console.log(`\n${formatResults([results])}\n`);
    figures[name] = { ...results, machine };
    // Written part by part, so that a later failure loses nothing.
    if (write) await writeDocs(figures);
  }
  console.log(`Measured on ${machine}.`);
}

function describeMachine(threads: number): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const system = `${process.platform} ${process.arch}, Node ${process.versions.node}`;
  return `${cpus()[0].model.trim()} (${availableCores()} cores, ${memory}), ${system}, with ${threads} model thread${threads === 1 ? "" : "s"} and no GPU`;
}
