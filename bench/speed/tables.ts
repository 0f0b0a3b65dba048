import type { Comparison, Reading, Results } from "./measurement.ts";

export function ratioOf({ ours, theirs }: Comparison): number {
  return theirs / ours;
}

export function formatNumber(value: number): string {
  return value.toLocaleString("en", {
    maximumSignificantDigits: 3,
    maximumFractionDigits: 2,
    signDisplay: "negative",
    roundingPriority: "lessPrecision",
  } as Intl.NumberFormatOptions);
}

/** Markdown, padded so that it also reads well in a terminal. */
export function formatResults(results: readonly Results[]): string {
  const comparisons = results.flatMap((each) => each.comparisons);
  const readings = results.flatMap((each) => each.readings);
  return [
    table(["Work", "Against", "surecall", "Peer", "Times faster", "Target"], comparisons.map(comparisonRow)),
    table(["Work", "surecall", "Limit"], readings.map(readingRow)),
    results.flatMap(({ notes }) => notes.map((note) => `- ${note}`)).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function comparisonRow(comparison: Comparison): string[] {
  const { work, peer, ours, theirs, unit, target } = comparison;
  const ratio = ratioOf(comparison);
  const verdict = target === undefined ? "" : `${target}, ${ratio >= target ? "met" : "missed"}`;
  return [
    work,
    peer,
    `${formatNumber(ours)} ${unit}`,
    `${formatNumber(theirs)} ${unit}`,
    formatNumber(ratio),
    verdict,
  ];
}

function readingRow({ work, value, unit, limit }: Reading): string[] {
  const verdict =
    limit === undefined ? "" : `${formatNumber(limit)} ${unit}, ${value <= limit ? "met" : "missed"}`;
  return [work, `${formatNumber(value)} ${unit}`, verdict];
}

function table(head: readonly string[], rows: readonly string[][]): string {
  if (rows.length === 0) return "";
  const widths = head.map((title, column) =>
    Math.max(title.length, ...rows.map((row) => row[column].length)),
  );
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  return [head, widths.map((width) => "-".repeat(width)), ...rows].map(line).join("\n");
}
