import { MAX_PATTERN_STATES } from "../core/limits.ts";
import { SURROGATE_CLASS } from "./alphabet.ts";
import { type Budget, limitError } from "./budget.ts";

export const DEAD = -1;

/** A deterministic automaton over character classes. State 0 starts. */
export interface Table {
  readonly classCount: number;
  /** Indexed by `state * classCount + charClass`; DEAD where there is no edge. */
  readonly targets: Int32Array;
  readonly accepting: readonly boolean[];
}

/** An automaton whose states are any numbers but DEAD, computed on demand. */
export interface LazyAutomaton {
  readonly start: number;
  next(state: number, charClass: number): number;
  accepts(state: number): boolean;
}

/** Writes out the reachable states. */
export function tabulate(automaton: LazyAutomaton, classCount: number, budget: Budget): Table {
  const states = [automaton.start];
  const rows = new Map([[automaton.start, 0]]);
  const targets: number[] = [];
  for (const state of states) {
    budget.spend(classCount);
    for (let charClass = 0; charClass < classCount; charClass++) {
      const target = charClass === SURROGATE_CLASS ? DEAD : automaton.next(state, charClass);
      let row = target === DEAD ? DEAD : rows.get(target);
      if (row === undefined) {
        if (states.length === MAX_PATTERN_STATES) throw limitError(MAX_PATTERN_STATES, "automaton states");
        row = states.push(target) - 1;
        rows.set(target, row);
      }
      targets.push(row);
    }
  }
  const accepting = states.map((state) => automaton.accepts(state));
  return { classCount, targets: new Int32Array(targets), accepting };
}

/** For each state, the indices of the cells of `targets` that lead to it. */
export function incomingCells({ targets, accepting }: Table): number[][] {
  const incoming = accepting.map((): number[] => []);
  for (let cell = 0; cell < targets.length; cell++) {
    if (targets[cell] !== DEAD) incoming[targets[cell]].push(cell);
  }
  return incoming;
}
