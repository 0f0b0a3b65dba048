import { mapInOrder } from "../core/map-in-order.ts";
import type { EvalAnswer, EvalCase, Runner } from "./eval-case.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { type EvalScore, scoreAnswer } from "./score.ts";

export interface CaseResult extends EvalScore, EvalAnswer {
  readonly id: string;
  readonly category: string;
  /** Absent where the runner threw. */
  readonly outcome?: Outcome | undefined;
  /** Whether the runner threw. Such a case is both wrong and invalid. */
  readonly threw: boolean;
  readonly milliseconds: number;
}

export interface RunOptions {
  /** How many cases run at once. Default: 1. */
  readonly parallel?: number | undefined;
  readonly onResult?: ((result: CaseResult) => void) | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** No case waits for a sequence, but those that run at once share passes, and so lengthen each other's latency. */
export async function runCases(
  cases: readonly EvalCase[],
  runner: Runner,
  { parallel = 1, onResult, signal }: RunOptions = {},
): Promise<CaseResult[]> {
  const results: CaseResult[] = [];
  const run = (evalCase: EvalCase, own: AbortSignal): Promise<CaseResult> => runCase(evalCase, runner, own);
  signal?.throwIfAborted();
  for await (const result of mapInOrder(cases, run, { window: parallel, signal })) {
    // A case that an abort cut short says nothing about the model.
    signal?.throwIfAborted();
    results.push(result);
    onResult?.(result);
  }
  return results;
}

async function runCase(evalCase: EvalCase, runner: Runner, signal: AbortSignal): Promise<CaseResult> {
  const { id, category } = evalCase;
  const start = performance.now();
  let answer: EvalAnswer;
  try {
    answer = await runner(evalCase, signal);
  } catch (error) {
    const score = { wrong: String(error), invalid: String(error), rightCalls: [] };
    return { id, category, ...score, calls: [], threw: true, milliseconds: performance.now() - start };
  }
  const milliseconds = performance.now() - start;
  const { message, problems, malformed, usage } = answer;
  const calls = answer.calls.map(({ name, argumentsJson, confidence, coerced }) => ({
    name,
    argumentsJson,
    confidence,
    ...(coerced && { coerced }),
  }));
  return {
    id,
    category,
    ...scoreAnswer(evalCase, answer),
    outcome: outcomeOf(answer),
    calls,
    ...(message?.content && { message: { content: message.content } }),
    problems,
    malformed,
    usage,
    threw: false,
    milliseconds,
  };
}
