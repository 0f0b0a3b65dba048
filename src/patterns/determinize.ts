import { Alphabet } from "./alphabet.ts";
import { Budget } from "./budget.ts";
import { contains } from "./char-set.ts";
import { Dfa } from "./dfa.ts";
import type { Expression } from "./expression.ts";
import { Interner } from "./interner.ts";
import { MATCHED, MATCHED_BEHIND, Nfa } from "./nfa.ts";
import { DEAD, type LazyAutomaton } from "./table.ts";

/** The group with no thread. */
const NEVER = 0;
/** The group that has matched, whatever follows. */
const ALWAYS = 1;
// A condition is twice its group, plus one if negated.
const isBroken = (condition: number): boolean => condition === 2 * NEVER || condition === 2 * ALWAYS + 1;
const isMet = (condition: number): boolean => isBroken(condition ^ 1);

export function determinize(expression: Expression): Dfa {
  const budget = new Budget("build its automaton");
  const nfa = new Nfa(expression, budget);
  const alphabet = Alphabet.separating(nfa.sets, budget);
  const subsets = new SubsetAutomaton(nfa, alphabet, budget);
  return Dfa.from(subsets, alphabet, budget);
}

/** What `^` and lookbehinds can know about the text before a position, with caches of what depends on it. */
class Past {
  readonly closures = new Map<number, number>();
  readonly steps = new Map<number, number>();
  private readonly extensions = new Map<number, Past>();

  /**
   * `verdicts` has a group for each lookbehind: NEVER or ALWAYS, unless the lookbehind contains a lookahead.
   */
  constructor(
    readonly isStart: boolean,
    readonly verdicts: readonly number[] = [],
  ) {}

  with(verdict: number): Past {
    const past = this.extensions.get(verdict) ?? new Past(this.isStart, [...this.verdicts, verdict]);
    this.extensions.set(verdict, past);
    return past;
  }
}

/** A DFA state is a list of groups: one for each lookbehind's search, and then one for the pattern itself. */
class SubsetAutomaton implements LazyAutomaton {
  readonly start: number;
  /** Each is a node followed by its conditions. */
  private readonly threads: Interner;
  private readonly groups: Interner;
  private readonly states: Interner;
  private readonly afterStart = new Past(false);
  private readonly acceptance = new Map<number, boolean>();

  constructor(
    private readonly nfa: Nfa,
    private readonly alphabet: Alphabet,
    private readonly budget: Budget,
  ) {
    this.threads = new Interner(budget);
    this.groups = new Interner(budget);
    this.states = new Interner(budget);
    this.groups.idOf([]);
    this.groups.idOf([this.threads.idOf([MATCHED])]);
    const entries = [...nfa.lookbehinds, nfa.entry];
    this.start = this.states.idOf(
      this.advance(entries, new Past(true), (node, past) => this.enter(node, past)),
    );
  }

  next(state: number, charClass: number): number {
    if (this.nfa.lookbehinds.length === 0) {
      const group = this.step(this.states.lists[state][0], charClass, this.afterStart);
      return group === NEVER ? DEAD : this.states.idOf([group]);
    }
    const step = (group: number, past: Past): number => this.step(group, charClass, past);
    const groups = this.advance(this.states.lists[state], this.afterStart, step);
    return groups.at(-1) === NEVER ? DEAD : this.states.idOf(groups);
  }

  accepts(state: number): boolean {
    return this.matchesAtEnd(this.states.lists[state][this.nfa.lookbehinds.length]);
  }

  /** Moves each part of a state in turn, showing it the verdicts of the lookbehinds before it. */
  private advance(
    parts: readonly number[],
    base: Past,
    move: (part: number, past: Past) => number,
  ): number[] {
    let past = base;
    return parts.map((part, index) => {
      this.budget.spend(1 + past.verdicts.length);
      const group = move(part, past);
      if (index < parts.length - 1) past = past.with(this.verdictOf(group));
      return group;
    });
  }

  private verdictOf(search: number): number {
    const threads = this.groups.lists[search].map((id) => this.threads.lists[id]);
    const arrived = threads.filter((thread) => thread[0] === MATCHED_BEHIND);
    return this.groupOf(arrived.map((thread) => this.threads.idOf(thread.with(0, MATCHED))));
  }

  private matchesAtEnd(group: number): boolean {
    const holds = (condition: number): boolean => this.matchesAtEnd(condition >> 1) !== (condition % 2 === 1);
    let matches = this.acceptance.get(group);
    if (matches === undefined) {
      const threads = this.groups.lists[group].map((id) => this.threads.lists[id]);
      matches = threads.some((thread) => thread[0] === MATCHED && thread.slice(1).every(holds));
      this.acceptance.set(group, matches);
    }
    return matches;
  }

  /** The group after one more character. `past` describes the position after it. */
  private step(group: number, charClass: number, past: Past): number {
    const moved: number[] = [];
    for (const id of this.groups.lists[group]) {
      const thread = this.threads.lists[id];
      const target = this.follow(thread[0], charClass);
      if (target === DEAD) continue;
      let next: number[] | undefined = [target];
      for (let i = 1; next && i < thread.length; i++) {
        next = withCondition(next, this.stepCondition(thread[i], charClass, past));
      }
      this.budget.spend(thread.length - 1);
      if (next) moved.push(this.threads.idOf(next));
    }
    this.budget.spend(this.groups.lists[group].length);
    return moved.length === 0 ? NEVER : this.closure(moved, past);
  }

  private follow(from: number, charClass: number): number {
    if (from === MATCHED) return MATCHED;
    const node = this.nfa.nodes[from];
    if (node.kind !== "chars") return DEAD;
    return contains(this.nfa.sets[node.set], this.alphabet.members[charClass]) ? node.next : DEAD;
  }

  private stepCondition(condition: number, charClass: number, past: Past): number {
    const key = (condition >> 1) * this.alphabet.size + charClass;
    let group = past.steps.get(key);
    if (group === undefined) {
      group = this.step(condition >> 1, charClass, past);
      past.steps.set(key, group);
    }
    return 2 * group + (condition % 2);
  }

  private enter(node: number, past: Past): number {
    return this.closure([this.threads.idOf([node])], past);
  }

  private closure(threads: readonly number[], past: Past): number {
    const key = this.groups.idOf(threads);
    let group = past.closures.get(key);
    if (group === undefined) {
      const pending = threads.map((id) => this.threads.lists[id]);
      group = this.close(pending, past);
      past.closures.set(key, group);
    }
    return group;
  }

  /** The group that the `pending` threads reach without reading a character. */
  private close(pending: (readonly number[])[], past: Past): number {
    const seen = new Set<number>();
    const resting: number[] = [];
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      const id = this.threads.idOf(thread);
      if (seen.has(id)) continue;
      seen.add(id);
      const node = this.nfa.nodes[thread[0]];
      if (node.kind === "fork") {
        for (const option of node.options) pending.push(thread.with(0, option));
      } else if (node.kind === "start") {
        if (past.isStart) pending.push(thread.with(0, node.next));
      } else if (node.kind === "ahead" || node.kind === "behind") {
        const group = node.kind === "ahead" ? this.enter(node.body, past) : past.verdicts[node.body];
        const next = withCondition(thread.with(0, node.next), 2 * group + Number(node.negated));
        if (next) pending.push(next);
      } else {
        resting.push(id);
      }
    }
    return this.groupOf(resting.length > 1 ? this.withoutRedundant(resting) : resting);
  }

  /**
   * Of the threads in one family (see `NfaNode`), keeps the one with the most iterations left. Otherwise
   * `.{1,256}\..{1,6}` would have a state for each subset of counts.
   */
  private withoutRedundant(ids: number[]): number[] {
    const taken = new Set<number>();
    const { lists } = this.threads;
    return ids
      .sort((a, b) => lists[b][0] - lists[a][0])
      .filter((id) => {
        const thread = lists[id];
        const node = this.nfa.nodes[thread[0]];
        if (node.kind !== "chars" || node.families.length === 0) return true;
        const keys = node.families.map((family) => this.threads.idOf(thread.with(0, family)));
        const isBest = keys.every((key) => !taken.has(key));
        for (const key of keys) taken.add(key);
        return isBest;
      });
  }

  private groupOf(threads: number[]): number {
    if (threads.includes(this.groups.lists[ALWAYS][0])) return ALWAYS;
    return this.groups.idOf(threads.sort((a, b) => a - b));
  }
}

/** Adds to a thread's sorted conditions, in place. Returns undefined if the thread can no longer match. */
function withCondition(thread: number[], condition: number): number[] | undefined {
  if (isBroken(condition) || thread.includes(condition ^ 1, 1)) return undefined;
  if (isMet(condition) || thread.includes(condition, 1)) return thread;
  let index = thread.length;
  for (; index > 1 && thread[index - 1] > condition; index--) thread[index] = thread[index - 1];
  thread[index] = condition;
  return thread;
}
