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
  return [formatComparisons(results), formatReadings(results), formatNotes(results)]
    .filter(Boolean)
    .join("\n\n");
}

export function formatComparisons(results: readonly Results[]): string {
  const rows = results.flatMap((each) => each.comparisons).map(comparisonRow);
  return table(["Work", "Against", "surecall", "Peer", "Times faster"], rows);
}

export function formatReadings(results: readonly Results[]): string {
  return table(["Work", "surecall"], results.flatMap((each) => each.readings).map(readingRow));
}

export function formatNotes(results: readonly Results[]): string {
  return results.flatMap(({ notes }) => notes.map((note) => `- ${note}`)).join("\n");
}

function comparisonRow(comparison: Comparison): string[] {
  const { work, peer, ours, theirs, unit } = comparison;
  return [
    work,
    peer,
    `${formatNumber(ours)} ${unit}`,
    `${formatNumber(theirs)} ${unit}`,
    formatNumber(ratioOf(comparison)),
  ];
}

function readingRow({ work, value, unit }: Reading): string[] {
  return [work, `${formatNumber(value)} ${unit}`];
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
