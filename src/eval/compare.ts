import type { CaseResult } from "./run-cases.ts";
import { Z_95 } from "./statistics.ts";

export interface PairedLead {
  readonly won: number;
  readonly lost: number;
  /** The lead in percentage points, and half of its 95% interval. */
  readonly points: number;
  readonly margin: number;
}

/** For two runs of the same cases, in one order. Only the cases that differ count, so the margin is tighter than their own. */
export function pairedLead(
  ours: readonly Pick<CaseResult, "wrong">[],
  theirs: readonly Pick<CaseResult, "wrong">[],
): PairedLead {
  const won = ours.filter(({ wrong }, index) => !wrong && theirs[index].wrong).length;
  const lost = ours.filter(({ wrong }, index) => wrong && !theirs[index].wrong).length;
  const spread = Math.sqrt(won + lost - (won - lost) ** 2 / ours.length);
  return {
    won,
    lost,
    points: (100 * (won - lost)) / ours.length,
    margin: (100 * Z_95 * spread) / ours.length,
  };
}

/**
 * By McNemar's exact test, at 5%. The margin alone would trust a handful of cases too far: three won and none lost
 * happens by chance one time in four.
 */
export function isBeyondChance({ won, lost }: Pick<PairedLead, "won" | "lost">): boolean {
  const total = won + lost;
  let [tail, logChance] = [0, -total * Math.LN2];
  for (let count = 0; count <= Math.min(won, lost); count++) {
    tail += Math.exp(logChance);
    logChance += Math.log((total - count) / (count + 1));
  }
  return 2 * tail < 0.05;
}

export interface Comparison extends PairedLead {
  readonly isBeyondChance: boolean;
  /** The cases that only one of the two got right, with the reason why the other is wrong. */
  readonly differences: readonly { readonly id: string; readonly won: boolean; readonly wrong: string }[];
}

export function compareResults(ours: readonly CaseResult[], baseline: readonly CaseResult[]): Comparison {
  const lead = pairedLead(ours, baseline);
  const differences = ours.flatMap(({ id, wrong }, index) => {
    const theirs = baseline[index].wrong;
    return !wrong === !theirs ? [] : { id, won: !wrong, wrong: String(wrong ?? theirs) };
  });
  return { ...lead, isBeyondChance: isBeyondChance(lead), differences };
}
