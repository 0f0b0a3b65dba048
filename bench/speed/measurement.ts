/** One figure of ours beside a peer's, from the same run. Lower is better for both. */
export interface Comparison {
  readonly work: string;
  readonly peer: string;
  readonly ours: number;
  readonly theirs: number;
  readonly unit: string;
}

/** A figure that has no peer. */
export interface Reading {
  readonly work: string;
  readonly value: number;
  readonly unit: string;
}

export interface Results {
  readonly comparisons: readonly Comparison[];
  readonly readings: readonly Reading[];
  /** What was measured on: how many cases, and which were left out. */
  readonly notes: readonly string[];
}

export interface Settings {
  /** The folder with maskbench.jsonl.gz and bfcl.jsonl.gz. */
  readonly data: string;
  /** Scales the number of cases: 1 for the documented figures, less for a quick look. */
  readonly scale: number;
  readonly threads: number;
}

export type Benchmark = (settings: Settings) => Promise<Results>;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function percentile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.min(values.length - 1, Math.floor(values.length * share))];
}
