import { Command, Option } from "commander";
import { checkOptions } from "../../core/option-rules.ts";
import { ProgressLine } from "../../core/progress-line.ts";
import { EVALUATE_RULES, evaluate } from "../../eval/evaluate.ts";
import { readEvalSet } from "../../eval/read-set.ts";
import { formatFailures, formatSummary } from "../../eval/report.ts";
import type { CaseResult } from "../../eval/run-cases.ts";
import { sampleCases } from "../../eval/sample.ts";
import { generatorOptions } from "../../jobs/generator-settings.ts";
import { coerceOption } from "../coerce-flag.ts";
import { addModelFlags, loadFromFlags, type ModelFlags } from "../model-flags.ts";
import { parseNumber } from "../number-flag.ts";
import { print } from "../output.ts";
import { localeOption, nowOption } from "../reading-flags.ts";

interface EvalFlags extends ModelFlags {
  readonly sample?: number;
  readonly seed?: number;
  readonly failures?: boolean;
  readonly json?: boolean;
  readonly toolChoice?: "auto" | "required";
  readonly maxTokens?: number;
  readonly think?: number;
  readonly coerce?: boolean;
  readonly now?: string;
  readonly locale?: string;
}

export function evalCommand(): Command {
  const command = new Command("eval")
    .description("score a model on requests whose right calls are known")
    .argument("<file>", "JSON Lines of { messages, functions, answers }, plain or gzipped")
    .option("--sample <count>", "run this many cases, with the categories in proportion", parseNumber)
    .option("--seed <number>", "picks the sample (default: 0)", parseNumber)
    .option("--failures", "also list each wrong answer, with the reason")
    .option("--json", "print the figures as JSON")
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
  return addModelFlags(command).action(runEval);
}

async function runEval(file: string, flags: EvalFlags): Promise<void> {
  const { toolChoice, maxTokens, think, coerce, now, locale, sample: size, seed } = flags;
  const options = { toolChoice, maxTokens, think, coerce, now, locale, ...generatorOptions(flags) };

  // All that can be checked without the model is checked first, since loading may mean a download.
  checkOptions(options, EVALUATE_RULES);
  const all = await readEvalSet(file);
  const cases = size === undefined ? all : sampleCases(all, { size, seed });

  const model = await loadFromFlags(flags);
  const tally = { done: 0, total: cases.length, right: 0 };
  const status = (): string => `${tally.done}/${tally.total} cases, ${tally.right} right`;
  const line = new ProgressLine(tally, status, { logEveryMs: 10_000 });
  const onResult = ({ wrong }: CaseResult): void => {
    tally.done++;
    if (wrong === undefined) tally.right++;
    line.update();
  };
  try {
    const { summary, results } = await evaluate(cases, model, { ...options, onResult }).finally(() =>
      line.close(),
    );
    line.note(status());
    const failures = flags.failures ? results.filter(({ wrong, invalid }) => wrong ?? invalid) : undefined;
    if (flags.json) {
      print(JSON.stringify({ model: flags.model, ...summary, failures }, null, 2));
      return;
    }
    if (failures?.length) print(`${formatFailures(failures)}\n`);
    print(formatSummary(summary));
  } finally {
    await model.dispose();
  }
}
