import { printable } from "../core/terminal.ts";
import { isBeyondChance, pairedLead } from "../eval/compare.ts";
import { type Confusion, commonestConfusions } from "../eval/confusions.ts";
import type { EvalCase } from "../eval/eval-case.ts";
import { formatConfusions, percent } from "../eval/report.ts";
import type { CaseResult } from "../eval/run-cases.ts";
import { type Proportion, proportion } from "../eval/statistics.ts";
import { type Calibration, calibrate } from "../generator/calibrated.ts";
import { fitCalibration, type Threshold, type Trial, thresholdFor } from "./calibration.ts";

const LISTED_CONFUSIONS = 5;

/** Of the examples that were kept back. */
export interface TrainingReport {
  readonly before: Proportion;
  readonly after: Proportion;
  /** The examples that only the trained model got right, and those that only the untrained one did. */
  readonly won: number;
  readonly lost: number;
  readonly confusions: readonly Confusion[];
  readonly calls: number;
  readonly precision: number;
  readonly threshold: Threshold | null;
}

/** @param after From a model whose confidence is not yet calibrated. */
export function assess(
  cases: readonly EvalCase[],
  { before, after }: Readonly<Record<"before" | "after", readonly CaseResult[]>>,
  precision: number,
): { calibration: Calibration; report: TrainingReport } {
  const trials = after.flatMap(({ calls, rightCalls }) =>
    calls.flatMap(({ confidence }, index): Trial | [] =>
      confidence?.overall === undefined ? [] : { confidence: confidence.overall, isRight: rightCalls[index] },
    ),
  );
  const calibration = fitCalibration(trials);
  const calibrated = trials.map((each) => ({ ...each, confidence: calibrate(each.confidence, calibration) }));
  const right = (results: readonly CaseResult[]): Proportion =>
    proportion(results.filter(({ wrong }) => wrong === undefined).length, results.length);
  const { won, lost } = pairedLead(after, before);
  const report = {
    before: right(before),
    after: right(after),
    won,
    lost,
    confusions: commonestConfusions(cases, after, LISTED_CONFUSIONS),
    calls: trials.length,
    precision,
    threshold: thresholdFor(calibrated, precision) ?? null,
  };
  return { calibration, report };
}

export function formatReport(report: TrainingReport): string {
  const { before, after, won, lost, confusions, calls, precision, threshold } = report;
  const figure = ({ count, rate, interval }: Proportion): string =>
    `${count} right (${percent(rate)}; 95% interval ${interval.map(percent).join(" to ")})`;
  const verdict =
    won <= lost
      ? "The model got no better. Check the examples, and add more."
      : !isBeyondChance(report) &&
        "The gain is within chance. Measure it on more examples with `surecall eval`.";
  const lines = [
    `On ${before.total} examples that were kept back until the model had been measured:`,
    `  before: ${figure(before)}`,
    `  after:  ${figure(after)}`,
    ...(verdict ? [verdict] : []),
    ...(confusions.length > 0 ? ["", ...formatConfusions(confusions).split("\n")] : []),
    "",
    threshold
      ? `For ${percent(precision)} right, take calls with a confidence of at least ${threshold.least}: ` +
        `${threshold.precision.total} of ${calls} calls had that, with ${figure(threshold.precision)}.`
      : `No threshold of confidence gives ${percent(precision)} right on these examples.`,
  ];
  return lines.map(printable).join("\n");
}
