import { countWork } from "../core/work.ts";
import { Budget } from "./budget.ts";
import { countUpTo } from "./char-set.ts";
import { incomingCells, type Table } from "./table.ts";

/**
 * For each DFA state, the lengths of its accepted continuations.
 *
 * Let S(k) be the states that can accept in exactly k steps. S(k + 1) is the predecessors of S(k), so the
 * sequence is eventually periodic. Only the changes from one set to the next are recorded, which takes linear
 * time for a long counted repeat. The period can be exponential, so this is built up front on a budget, and
 * every later query is cheap.
 */
export class Lengths {
  /** For each state, the ascending values of k at which it enters and leaves S(k), alternately. */
  private readonly flips: number[][];
  /** S(cycleEnd) equals S(cycleStart). */
  private readonly cycleStart: number;
  private readonly cycleEnd: number;

  constructor(table: Table) {
    const budget = new Budget("work out the lengths of its matches");
    countWork(table.targets.length / 2 + 12 * table.accepting.length);
    const predecessors = incomingCells(table).map((cells) =>
      cells
        .map((cell) => Math.floor(cell / table.classCount))
        .filter((source, i, sources) => i === 0 || source !== sources[i - 1]),
    );
    const flips = predecessors.map((): number[] => []);
    const successorsInSet = predecessors.map(() => 0);
    const isInSet = (state: number): boolean => flips[state].length % 2 === 1;

    // Brent's cycle detection: compare with the set at a checkpoint that moves ever more rarely.
    let checkpoint = 0;
    let differences = 0;
    const flipsAtCheckpoint = new Int32Array(flips.length);
    const queuedAt = new Int32Array(flips.length).fill(-1);
    let changed = [...flips.keys()].filter((state) => table.accepting[state]);
    let length = 0;
    for (; ; length++) {
      // Accepting states are in S(0) regardless of their successors, so they must be checked again for S(1).
      const affected = length === 0 ? [...changed] : [];
      for (const state of affected) queuedAt[state] = length;
      for (const state of changed) {
        budget.spend(1 + predecessors[state].length);
        differences += (flips[state].push(length) - flipsAtCheckpoint[state]) % 2 === 1 ? 1 : -1;
        for (const source of predecessors[state]) {
          successorsInSet[source] += isInSet(state) ? 1 : -1;
          if (queuedAt[source] < length) affected.push(source);
          queuedAt[source] = length;
        }
      }
      if (length > checkpoint && differences === 0) break;
      if (length >= 2 * checkpoint || changed.length === 0) {
        countWork(flips.length);
        checkpoint = length;
        differences = 0;
        flipsAtCheckpoint.set(flips.map((lengths) => lengths.length));
      }
      changed = affected.filter((state) => successorsInSet[state] > 0 !== isInSet(state));
    }
    this.flips = flips;
    this.cycleStart = checkpoint;
    this.cycleEnd = length;
  }

  /** The least length that is at least `atLeast`, or Infinity. */
  shortest(state: number, atLeast: number): number {
    if (atLeast === Infinity) return Infinity;
    const period = this.cycleEnd - this.cycleStart;
    const from = atLeast < this.cycleEnd ? atLeast : this.cycleStart + ((atLeast - this.cycleStart) % period);
    const found = this.recorded(state, from);
    return atLeast - from + (found < Infinity ? found : period + this.recorded(state, this.cycleStart));
  }

  /** How many numbers it holds. */
  get size(): number {
    return this.flips.reduce((sum, flips) => sum + flips.length, 0);
  }

  isUnbounded(state: number): boolean {
    return this.recorded(state, this.cycleStart) < Infinity;
  }

  private recorded(state: number, atLeast: number): number {
    const flips = this.flips[state];
    const passed = countUpTo(flips, atLeast);
    if (passed % 2 === 1) return atLeast;
    return passed < flips.length ? flips[passed] : Infinity;
  }
}
