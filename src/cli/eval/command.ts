import { Command, Option } from "commander";
import { coerceOption } from "../coerce-flag.ts";
import { addExampleFlags } from "../example-flags.ts";
import { SOME_PARTS_FAILED } from "../job-monitor.ts";
import { addModelFlags, loadFromFlags } from "../model-flags.ts";
import { parseNumber, parseProbability } from "../number-flag.ts";
import { print } from "../output.ts";
import { localeOption, nowOption } from "../reading-flags.ts";
import { type EvalFlags, runEval } from "./run-eval.ts";

export function evalCommand(): Command {
  const command = new Command("eval")
    .description("score a model on requests whose right calls are known")
    .argument("<file>", "JSON Lines of examples or cases, a CSV, TSV or xlsx table, or a store")
    .option("--sample <count>", "run this many cases, with the categories in proportion", parseNumber)
    .option("--seed <number>", "picks the sample (default: 0)", parseNumber)
    .option("--failures", "also list each wrong answer, with the reason")
    .option("--json", "print the figures as JSON")
    .option("--baseline <source>", "a second model, to compare with case by case")
    .option(
      "--min-accuracy <number>",
      "fail if --model gets less than this share right, from 0 to 1",
      parseProbability,
    );
  addExampleFlags(command)
    .optionsGroup("Decoding:")
    .addOption(
      new Option("--tool-choice <mode>", "whether a reply must call (default: auto)").choices([
        "auto",
        "required",
      ]),
    )
    .addOption(coerceOption())
    .addOption(nowOption())
    .addOption(localeOption())
    .option("--max-tokens <count>", "the most tokens in a reply (default: the context)", parseNumber)
    .option("--think <tokens>", "let the model reason first, for this many tokens", parseNumber);
  return addModelFlags(command).action(async (file: string, flags: EvalFlags) => {
    const { report, shortfall } = await runEval(file, flags, loadFromFlags);
    print(report);
    if (shortfall === undefined) return;
    console.error(`error: ${shortfall}`);
    process.exitCode = SOME_PARTS_FAILED;
  });
}
