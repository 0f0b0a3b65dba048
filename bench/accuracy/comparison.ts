import { pairedLead } from "../../src/eval/compare.ts";
import { formatConfidence, percent } from "../../src/eval/report.ts";
import type { CaseResult } from "../../src/eval/run-cases.ts";
import type { Proportion } from "../../src/eval/statistics.ts";
import { type EvalSummary, summarize } from "../../src/eval/summary.ts";

export const RUNNER_NAMES = ["surecall", "llama-server", "unconstrained"] as const;
export type RunnerName = (typeof RUNNER_NAMES)[number];

/** A Markdown table with a column for each runner. Their results are for the same cases, in one order. */
export function formatComparison(results: ReadonlyMap<RunnerName, readonly CaseResult[]>): string {
  const runs = [...results.values()];
  const summaries = runs.map(summarize);
  const [{ overall, categories }] = summaries;
  const row = (
    label: string,
    cases: number,
    cell: (summary: EvalSummary, index: number) => unknown,
  ): string => `| ${[label, cases, ...summaries.map(cell)].join(" | ")} |`;
  const { total } = overall.accuracy;
  const lines = [
    `| | Cases | ${[...results.keys()].join(" | ")} |`,
    `|---|${"--:|".repeat(results.size + 1)}`,
    ...categories.map(({ category, accuracy }, index) =>
      row(category, accuracy.total, (summary) => summary.categories[index].accuracy.count),
    ),
    row("**Right** (95% interval)", total, (summary) => withInterval(summary.overall.accuracy)),
    row("Valid", total, (summary) => percent(summary.overall.validity.rate)),
    row("Replies with a call", total, (_, index) => runs[index].filter(({ calls }) => calls.length).length),
    row("Errors", total, (summary) => summary.errors),
  ];
  const ours = results.get("surecall");
  if (!ours) return lines.join("\n");
  const leads = [...results].flatMap(([name, theirs]) => {
    if (theirs === ours) return [];
    const { won, lost, points, margin } = pairedLead(ours, theirs);
    return `Lead over ${name}: ${points.toFixed(1)} ± ${margin.toFixed(1)} points (${won} cases won, ${lost} lost)`;
  });
  return [
    ...lines,
    ...(leads.length > 0 ? ["", ...leads] : []),
    ...formatConfidence(summarize(ours).confidence),
  ].join("\n");
}

function withInterval({ rate, interval }: Proportion): string {
  return `**${percent(rate)}** (${interval.map(percent).join(" to ")})`;
}
