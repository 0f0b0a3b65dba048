import { jointConfidence } from "../generator/results.ts";
import type { Outcome } from "./outcome.ts";
import type { CaseResult } from "./run-cases.ts";
import { byCategory } from "./sample.ts";
import { auroc, mean, type Proportion, percentile, proportion } from "./statistics.ts";

export interface EvalFigures {
  readonly accuracy: Proportion;
  /** Cases with no invalid call. A reply in text has none. */
  readonly validity: Proportion;
  /** How many replies called, asked a question, or did neither. */
  readonly outcomes: Readonly<Record<Outcome, number>>;
  /** Means over the cases that report their usage. */
  readonly promptTokens: number | null;
  readonly completionTokens: number | null;
  readonly medianMilliseconds: number | null;
  readonly p95Milliseconds: number | null;
}

export interface EvalSummary {
  readonly overall: EvalFigures;
  readonly categories: readonly (EvalFigures & { readonly category: string })[];
  /** Cases where the runner threw. */
  readonly errors: number;
  readonly confidence: {
    /** How well confidence ranks right calls above wrong ones: 0.5 is chance and 1 is perfect. */
    readonly auroc: number | null;
    readonly right: number;
    readonly wrong: number;
    /** For each threshold, the accuracy of the calls whose confidence is at least that. */
    readonly thresholds: readonly { readonly least: number; readonly accuracy: Proportion }[];
  };
}

const THRESHOLDS = [0, 0.25, 0.5, 0.75, 0.9];

export function summarize(results: readonly CaseResult[]): EvalSummary {
  const groups = [...byCategory(results)].sort(([a], [b]) => (a < b ? -1 : 1));
  const confidences = (right: boolean): number[] =>
    results.flatMap(({ calls, rightCalls }) =>
      calls.flatMap(({ confidence }, index) =>
        confidence && rightCalls[index] === right ? jointConfidence(confidence) : [],
      ),
    );
  const [right, wrong] = [confidences(true), confidences(false)];
  const thresholds = THRESHOLDS.map((least) => {
    const reaching = (values: readonly number[]): number => values.filter((value) => value >= least).length;
    return { least, accuracy: proportion(reaching(right), reaching(right) + reaching(wrong)) };
  });
  return {
    overall: figuresOf(results),
    categories: groups.map(([category, members]) => ({ category, ...figuresOf(members) })),
    errors: results.filter(({ threw }) => threw).length,
    confidence: { auroc: auroc(right, wrong), right: right.length, wrong: wrong.length, thresholds },
  };
}

function figuresOf(results: readonly CaseResult[]): EvalFigures {
  const usages = results.flatMap(({ usage }) => usage ?? []);
  const latencies = results.flatMap(({ threw, milliseconds }) => (threw ? [] : milliseconds));
  const count = (wanted: Outcome): number => results.filter(({ outcome }) => outcome === wanted).length;
  return {
    accuracy: proportion(results.filter(({ wrong }) => wrong === undefined).length, results.length),
    validity: proportion(results.filter(({ invalid }) => invalid === undefined).length, results.length),
    outcomes: { called: count("called"), asked: count("asked"), declined: count("declined") },
    promptTokens: mean(usages.map(({ promptTokens }) => promptTokens)),
    completionTokens: mean(usages.map(({ completionTokens }) => completionTokens)),
    medianMilliseconds: percentile(latencies, 50),
    p95Milliseconds: percentile(latencies, 95),
  };
}
