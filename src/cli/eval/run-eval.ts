import { asFunction } from "../../batch/bare-schema.ts";
import { InvalidArgumentError } from "../../core/errors.ts";
import { checkOptions } from "../../core/option-rules.ts";
import { ProgressLine } from "../../core/progress-line.ts";
import { compareResults } from "../../eval/compare.ts";
import { commonestConfusions } from "../../eval/confusions.ts";
import type { EvalCase } from "../../eval/eval-case.ts";
import { EVALUATE_RULES, type EvalReport, type EvaluateOptions, evaluate } from "../../eval/evaluate.ts";
import {
  formatComparison,
  formatConfusions,
  formatFailures,
  formatSummary,
  percent,
} from "../../eval/report.ts";
import type { CaseResult } from "../../eval/run-cases.ts";
import { sampleCases } from "../../eval/sample.ts";
import { generatorOptions } from "../../jobs/generator-settings.ts";
import type { Model } from "../../models/model.ts";
import { readTrainedFolder } from "../../models/trained/trained-folder.ts";
import { type ExampleFlags, readExamplesFromFlags } from "../example-flags.ts";
import type { ModelFlags } from "../model-flags.ts";
import { printable } from "../terminal-text.ts";

export interface EvalFlags extends ModelFlags, ExampleFlags {
  readonly sample?: number;
  readonly seed?: number;
  readonly failures?: boolean;
  readonly json?: boolean;
  readonly baseline?: string;
  readonly minAccuracy?: number;
  readonly toolChoice?: "auto" | "required";
  readonly maxTokens?: number;
  readonly think?: number;
  readonly coerce?: boolean;
  readonly now?: string;
  readonly locale?: string;
}

export interface EvalOutput {
  readonly report: string;
  /** Set where the model is below `--min-accuracy`. */
  readonly shortfall: string | undefined;
}

type Load = (flags: ModelFlags) => Promise<Model>;

const DIFFERENCES_LISTED = 10;

export async function runEval(file: string, flags: EvalFlags, load: Load): Promise<EvalOutput> {
  // All that can be checked without the model is checked first, since loading may mean a download.
  const { cases, options } = await prepare(file, flags);
  // An adapter belongs to --model alone, so that it can be compared with its own base.
  const { lora, baseline: source, ...shared } = flags;
  const ours = await score(cases, await load(flags), options);
  const baseline =
    source === undefined ? undefined : await score(cases, await load({ ...shared, model: source }), options);

  const { minAccuracy = 0 } = flags;
  const { rate, count, total } = ours.summary.overall.accuracy;
  const shortfall = `${count} of ${total} cases are right (${percent(rate)}), and --min-accuracy asks for ${percent(minAccuracy)}.`;
  return {
    report: reportOf(cases, ours, baseline, flags),
    shortfall: count / total < minAccuracy ? shortfall : undefined,
  };
}

async function prepare(
  file: string,
  flags: EvalFlags,
): Promise<{ cases: EvalCase[]; options: EvaluateOptions }> {
  const { toolChoice, maxTokens, think, coerce, now, locale, sample: size, seed } = flags;
  const options = { toolChoice, maxTokens, think, coerce, now, locale, ...generatorOptions(flags) };
  checkOptions(options, EVALUATE_RULES);
  // Both models get the same requests, so what either was trained with serves both.
  const [trained, baseline] = await Promise.all(
    [flags.model, flags.baseline].map((source) =>
      source === undefined ? undefined : readTrainedFolder(source),
    ),
  );
  const { examples, schema } = await readExamplesFromFlags(file, flags, trained ?? baseline, {
    onlyScored: true,
  });
  const cases = size === undefined ? examples : sampleCases(examples, { size, seed });
  if (schema === undefined) return { cases, options };
  if (toolChoice !== undefined || think !== undefined)
    throw new InvalidArgumentError(
      "With a schema each case is one call, so --tool-choice and --think do not apply.",
    );
  const functionCall = asFunction(schema).definition.name;
  return { cases, options: { ...options, functionCall, keyOrder: options.keyOrder ?? "schema" } };
}

/** Disposes of the model, so that two are never in memory together. */
async function score(
  cases: readonly EvalCase[],
  model: Model,
  options: EvaluateOptions,
): Promise<EvalReport> {
  const tally = { done: 0, total: cases.length, right: 0 };
  const status = (): string => `${tally.done}/${tally.total} cases, ${tally.right} right`;
  const line = new ProgressLine(tally, status, { logEveryMs: 10_000 });
  const onResult = ({ wrong }: CaseResult): void => {
    tally.done++;
    if (wrong === undefined) tally.right++;
    line.update();
  };
  try {
    const report = await evaluate(cases, model, { ...options, onResult }).finally(() => line.close());
    line.note(status());
    return report;
  } finally {
    await model.dispose?.();
  }
}

function reportOf(
  cases: readonly EvalCase[],
  { summary, results }: EvalReport,
  baseline: EvalReport | undefined,
  flags: EvalFlags,
): string {
  const failures = flags.failures ? results.filter(({ wrong, invalid }) => wrong ?? invalid) : undefined;
  const confusions = commonestConfusions(cases, results);
  const comparison = baseline && compareResults(results, baseline.results);
  if (flags.json) {
    const other = baseline && { model: flags.baseline, ...baseline.summary };
    const figures = { model: flags.model, ...summary, confusions, baseline: other, comparison, failures };
    return JSON.stringify(figures, null, 2);
  }
  const parts = [
    failures && formatFailures(failures),
    baseline && `${printable(`Baseline: ${flags.baseline}`)}\n${formatSummary(baseline.summary)}`,
    (baseline ? `${printable(`Model: ${flags.model}`)}\n` : "") + formatSummary(summary),
    formatConfusions(confusions),
    comparison && formatComparison(comparison, failures ? Infinity : DIFFERENCES_LISTED),
  ];
  return parts.filter(Boolean).join("\n\n");
}
