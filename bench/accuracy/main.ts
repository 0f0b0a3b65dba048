import { resolve } from "node:path";
import { Command, Option } from "commander";
import type { Runner } from "../../src/cli/eval/eval-case.ts";
import { readEvalSet } from "../../src/cli/eval/read-set.ts";
import { runCases } from "../../src/cli/eval/run-cases.ts";
import { byFunctions, sampleCases } from "../../src/cli/eval/sample.ts";
import { parseNumber } from "../../src/cli/number-flag.ts";
import { SurecallError } from "../../src/core/errors.ts";
import { checkOptions, DEFAULT_MAX_TOKENS, RESPOND_RULES } from "../../src/generator/options.ts";
import { LlamaModel } from "../../src/models/llama-model.ts";
import { availableCores } from "../../src/models/platform/cores.ts";
import { formatComparison, RUNNER_NAMES, type RunnerName } from "./comparison.ts";
import { nodeLlamaCppRunner, type PeerSettings } from "./node-llama-cpp.ts";
import { ResultLog } from "./result-log.ts";
import { surecallRunner } from "./surecall.ts";
import { unconstrainedRunner } from "./unconstrained.ts";

interface Options extends Omit<PeerSettings, "contextSize"> {
  readonly sample?: number;
  readonly seed: number;
  readonly only: readonly RunnerName[];
  readonly keep?: string;
}

const command = new Command("accuracy")
  .description("Scores one model three ways: with surecall, unconstrained, and with node-llama-cpp.")
  .argument("<file>", "a set in the form that `surecall eval` reads", fromCaller)
  .requiredOption("-m, --model <file>", "a .gguf file", fromCaller)
  .option("--sample <count>", "this many cases, with the categories in proportion", parseNumber)
  .option("--seed <number>", "picks the sample", parseNumber, 0)
  .option("--max-tokens <count>", "the budget of every reply", parseNumber, DEFAULT_MAX_TOKENS)
  .option("--threads <count>", "CPU threads", parseNumber, availableCores())
  .option("--max-prose <tokens>", "stop a reply that opens with this much prose", parseNumber, Infinity)
  .addOption(new Option("--only <runners...>", "run only these").choices(RUNNER_NAMES).default(RUNNER_NAMES))
  .option("--keep <folder>", "log each result here, and reuse those already logged", fromCaller)
  .action(run);

try {
  await command.parseAsync();
} catch (error) {
  if (!(error instanceof SurecallError)) throw error;
  command.error(`error: ${error.message}`);
}

async function run(file: string, options: Options): Promise<void> {
  const { sample: size, seed, threads, maxTokens, only, keep } = options;
  checkOptions({ maxTokens }, RESPOND_RULES);
  const all = await readEvalSet(file);
  if (new Set(all.map(({ id }) => id)).size < all.length) command.error("error: two cases have the same id");
  const cases = byFunctions(size === undefined ? all : sampleCases(all, { size, seed }));

  const model = await LlamaModel.load(options.model, { threads });
  const start = {
    surecall: () => surecallRunner(model, options),
    unconstrained: () => unconstrainedRunner(model, options),
    "node-llama-cpp": () => nodeLlamaCppRunner({ ...options, contextSize: model.contextSize }),
  };
  const entrants: { name: RunnerName; runner: Runner; log: ResultLog }[] = [];
  for (const name of only)
    entrants.push({ name, runner: await start[name](), log: new ResultLog(name, keep) });

  // The runners take turns, so the two that share a prompt evaluate it once. Their times do not compare.
  for (const [index, evalCase] of cases.entries()) {
    for (const { runner, log } of entrants) {
      if (!log.has(evalCase)) await runCases([evalCase], runner, { onResult: (result) => log.add(result) });
    }
    if ((index + 1) % 10 === 0) console.error(`${index + 1}/${cases.length} cases`);
  }
  console.log(formatComparison(new Map(entrants.map(({ name, log }) => [name, log.resultsOf(cases)]))));
  await model.dispose();
}

/** npm runs scripts from the package's folder, and keeps the user's own in INIT_CWD. */
function fromCaller(path: string): string {
  return resolve(process.env.INIT_CWD ?? "", path);
}
