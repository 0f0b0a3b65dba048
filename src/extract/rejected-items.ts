import type { Problem } from "../generator/results.ts";
import type { Found } from "./overlap.ts";

/** An item for which the model meant a value that the schema forbids. It is no record. */
export interface RejectedItem {
  /** From its first quotation to its last, or else the piece that it was found in. */
  readonly start: number;
  readonly end: number;
  /** Their paths start at the item. */
  readonly problems: readonly Problem[];
}

/** Comes after merging, so that an item which two pieces both reject is reported once. */
export function splitRejected(found: readonly Found[]): { settled: Found[]; rejected: RejectedItem[] } {
  return {
    settled: found.filter(({ problems }) => !problems),
    rejected: found.flatMap(({ start, end, problems }) => (problems ? { start, end, problems } : [])),
  };
}

export function describeRejected({ start, end, problems }: RejectedItem, file?: string): string {
  const why = problems.map(({ message }) => message).join(" ");
  return `An item ${file === undefined ? "" : `of ${file} `}from offset ${start} to ${end} is left out: ${why}`;
}
