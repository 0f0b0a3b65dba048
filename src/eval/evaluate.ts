import { InvalidArgumentError, reasonOf } from "../core/errors.ts";
import { checkOptions, ofType, type Rules } from "../core/option-rules.ts";
import { ValueRejectedError } from "../generator/errors.ts";
import { Generator } from "../generator/generator.ts";
import {
  GENERATE_RULES,
  GENERATOR_RULES,
  type GenerateOptions,
  type GeneratorOptions,
  RESPOND_RULES,
  type RespondOptions,
  splitGeneratorOptions,
} from "../generator/options.ts";
import { checkModel } from "../models/check-model.ts";
import type { Model } from "../models/model.ts";
import { EvalSetError } from "./errors.ts";
import type { EvalAnswer, EvalCase, Runner } from "./eval-case.ts";
import { checkCase } from "./parse-case.ts";
import { type CaseResult, runCases } from "./run-cases.ts";
import { byFunctions } from "./sample.ts";
import { type EvalSummary, summarize } from "./summary.ts";

/** The options of a generator and of `respond`, which apply to every case. `signal` ends the evaluation. */
export interface EvaluateOptions extends GeneratorOptions, RespondOptions {
  /** Each case gets one call of this function by `generate`, as a row of `batch` does, and no other kind of reply. */
  readonly functionCall?: string | undefined;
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
  ...GENERATE_RULES,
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
  const [generatorOptions, { onResult, functionCall, ...decoding }] = splitGeneratorOptions(options);
  const oneCall = functionCall === undefined ? undefined : oneCallOptions({ ...decoding, functionCall });
  const runner: Runner = ({ functions, messages }, signal) => {
    const generator = new Generator(functions, model, generatorOptions);
    if (!oneCall) return generator.respond(messages, { ...decoding, signal });
    return generator
      .generate(messages, { ...oneCall, signal })
      .then((call) => ({ calls: [call], usage: call.usage }), answerOfRejection);
  };
  const results = await runCases(byFunctions(checkCases(cases)), runner, {
    parallel: model.parallel,
    onResult,
    signal: options.signal,
  });
  return { summary: summarize(results), results };
}

/** Refuses the options that only `respond` has. */
function oneCallOptions(options: GenerateOptions): GenerateOptions {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  checkOptions(given, GENERATE_RULES);
  return given;
}

function answerOfRejection(error: unknown): EvalAnswer {
  if (!(error instanceof ValueRejectedError)) throw error;
  return { calls: [], problems: error.problems, usage: error.usage };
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
