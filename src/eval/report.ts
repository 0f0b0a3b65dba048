import { shorten } from "../core/shorten.ts";
import { oneLine, printable } from "../core/terminal.ts";
import type { Comparison } from "./compare.ts";
import type { Confusion } from "./confusions.ts";
import type { CaseResult } from "./run-cases.ts";
import type { EvalFigures, EvalSummary } from "./summary.ts";

const HEADINGS = [
  "category",
  "cases",
  "right",
  "95% interval",
  "valid",
  "called",
  "asked",
  "declined",
  "tokens in",
  "out",
  "median ms",
  "p95",
];

export function formatSummary({ overall, categories, errors, confidence }: EvalSummary): string {
  const rows = [
    HEADINGS,
    ...(categories.length > 1 ? categories : []).map((figures) => row(figures.category, figures)),
    row("overall", overall),
  ];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((cells) => cells[column].length)));
  const lines = rows.map((cells) =>
    cells
      .map((cell, column) => (column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column])))
      .join("  "),
  );
  lines.push(...formatConfidence(confidence));
  if (errors > 0) lines.push("", `${errors} case(s) ended in an error, and count as wrong and invalid`);
  return lines.join("\n");
}

export function formatConfidence({ auroc, right, wrong, thresholds }: EvalSummary["confidence"]): string[] {
  if (auroc === null) return [];
  return [
    "",
    `Confidence: AUROC ${auroc.toFixed(3)} for ${right} right against ${wrong} wrong calls`,
    ...thresholds.map(
      ({ least, accuracy: { count, total, rate } }) =>
        `  at least ${least.toFixed(2)}: ${count} of ${total} calls right (${percent(rate)})`,
    ),
  ];
}

/** Each wrong or invalid case, with its reasons, the calls that were made and the problems of those that were not. */
export function formatFailures(results: readonly CaseResult[]): string {
  const lines = results.flatMap(({ id, wrong, invalid, calls, problems = [], message: said }) => {
    if (wrong === undefined && invalid === undefined) return [];
    return [
      `${id}: ${wrong ?? invalid}`,
      ...(wrong && invalid && invalid !== wrong ? [`  invalid: ${invalid}`] : []),
      ...calls.map(
        ({ name, argumentsJson, coerced }) =>
          `  ${name} ${argumentsJson}${coerced ? ` (coerced: ${coerced.join(", ")})` : ""}`,
      ),
      ...problems.map(({ name, message }) => `  no call of ${name}: ${message}`),
      ...(said?.content && problems.length === 0 ? [`  said: ${oneLine(shorten(said.content, 200))}`] : []),
    ];
  });
  return lines.map(printable).join("\n");
}

export function formatConfusions(confusions: readonly Confusion[]): string {
  const width = String(confusions[0]?.count).length;
  const lines = confusions.map(
    ({ subject, expected, got, count }) =>
      `  ${String(count).padStart(width)}  ${subject}: ${expected} → ${got}`,
  );
  return lines.length > 0
    ? ["Commonest confusions (expected → got):", ...lines.map(printable)].join("\n")
    : "";
}

/** @param listed How many of the cases won, and of those lost, are named. */
export function formatComparison(comparison: Comparison, listed: number): string {
  const { won, lost, points, margin, isBeyondChance, differences } = comparison;
  const lead = `${points > 0 ? "+" : ""}${points.toFixed(1)} ± ${margin.toFixed(1)} points (paired, 95%)`;
  const verdict = !isBeyondChance ? "That is within chance" : `It is ${won > lost ? "better" : "worse"}`;
  const lines = (isWon: boolean): string[] => {
    const all = differences.filter((each) => each.won === isWon);
    const word = isWon ? "won " : "lost";
    return [
      ...all
        .slice(0, listed)
        .map(({ id, wrong }) => `  ${word} ${id}: ${isWon ? "the baseline: " : ""}${wrong}`),
      ...(all.length > listed ? [`  ${word} ${all.length - listed} more, which --failures lists`] : []),
    ];
  };
  const head = `Against the baseline: ${won} won, ${lost} lost, ${lead}. ${verdict}.`;
  return [head, ...lines(false), ...lines(true)].map(printable).join("\n");
}

function row(label: string, { accuracy, validity, outcomes, ...costs }: EvalFigures): string[] {
  const amounts = [
    costs.promptTokens,
    costs.completionTokens,
    costs.medianMilliseconds,
    costs.p95Milliseconds,
  ];
  return [
    printable(label),
    String(accuracy.total),
    percent(accuracy.rate),
    accuracy.interval.map(percent).join(" - "),
    percent(validity.rate),
    ...[outcomes.called, outcomes.asked, outcomes.declined].map(String),
    ...amounts.map((amount) => amount?.toFixed(0) ?? "-"),
  ];
}

export function percent(rate: number | null): string {
  return rate === null ? "-" : `${(100 * rate).toFixed(1)}%`;
}
