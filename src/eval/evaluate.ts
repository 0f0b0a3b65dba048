import { InvalidArgumentError, reasonOf } from "../core/errors.ts";
import { checkOptions, ofType, type Rules } from "../core/option-rules.ts";
import { Generator } from "../generator/generator.ts";
import {
  GENERATOR_RULES,
  type GeneratorOptions,
  RESPOND_RULES,
  type RespondOptions,
  splitGeneratorOptions,
} from "../generator/options.ts";
import { checkModel } from "../models/check-model.ts";
import type { Model } from "../models/model.ts";
import { EvalSetError } from "./errors.ts";
import type { EvalCase, Runner } from "./eval-case.ts";
import { checkCase } from "./parse-case.ts";
import { type CaseResult, runCases } from "./run-cases.ts";
import { byFunctions } from "./sample.ts";
import { type EvalSummary, summarize } from "./summary.ts";

/** The options of a generator and of `respond`, which apply to every case. `signal` ends the evaluation. */
export interface EvaluateOptions extends GeneratorOptions, RespondOptions {
  /** Called after each case, for example to show progress. */
  readonly onResult?: ((result: CaseResult) => void) | undefined;
}

export interface EvalReport {
  readonly summary: EvalSummary;
  /** In the order in which they ran: cases with the same functions run together, to share the prefix cache. */
  readonly results: readonly CaseResult[];
}

export const EVALUATE_RULES: Rules<EvaluateOptions> = {
  ...GENERATOR_RULES,
  ...RESPOND_RULES,
  onResult: ofType("function"),
};

/**
 * Scores a model on cases whose right calls are known. A case that throws counts as wrong and invalid.
 * @example
 * const { summary } = await evaluate(await readEvalSet("cases.jsonl"), model);
 * console.log(summary.overall.accuracy);
 */
export async function evaluate(
  cases: readonly EvalCase[],
  model: Model,
  options: EvaluateOptions = {},
): Promise<EvalReport> {
  checkOptions(options, EVALUATE_RULES);
  checkModel(model);
  const [generatorOptions, { onResult, ...respondOptions }] = splitGeneratorOptions(options);
  const runner: Runner = ({ functions, messages }, signal) =>
    new Generator(functions, model, generatorOptions).respond(messages, { ...respondOptions, signal });
  const results = await runCases(byFunctions(checkCases(cases)), runner, {
    parallel: model.parallel,
    onResult,
    signal: options.signal,
  });
  return { summary: summarize(results), results };
}

/** All cases are checked before any runs, so that a malformed one is not counted against the model. */
function checkCases(cases: readonly EvalCase[]): EvalCase[] {
  if (!Array.isArray(cases) || cases.length === 0) {
    throw new InvalidArgumentError("The cases must be a non-empty array, such as `await readEvalSet(path)`.");
  }
  return cases.map((evalCase, index) => {
    try {
      return checkCase(evalCase, `case ${index}`);
    } catch (cause) {
      throw new EvalSetError(`cases[${index}]: ${reasonOf(cause)}`, { cause });
    }
  });
}
