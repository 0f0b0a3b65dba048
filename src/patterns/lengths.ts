import { countUpTo } from "./char-set.ts";
import { Budget } from "./limits.ts";
import { incomingCells, type Table } from "./table.ts";

/**
 * For each state, the lengths of its accepted continuations.
 *
 * The states that finish in exactly k + 1 steps are the predecessors of those that finish in k, so that
 * set repeats sooner or later. Only its changes are followed, which is linear for a long counted run.
 * The period can be exponential; building this up front, on a budget, keeps every later query cheap.
 */
export class Lengths {
  /** For each state, the ascending lengths at which it enters and leaves the set, in turn. */
  private readonly flips: number[][];
  /** The set at `cycleEnd` equals the one at `cycleStart`. */
  private readonly cycleStart: number;
  private readonly cycleEnd: number;

  constructor(table: Table) {
    const budget = new Budget("work out the lengths of its matches");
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
      // Accepting states are in the first set without a successor's support, so they need a second look.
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
