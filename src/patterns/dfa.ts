import { LRUCache } from "lru-cache";
import { InvalidArgumentError } from "../core/errors.ts";
import { MAX_PATTERN_CACHE_BYTES } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { Alphabet, SURROGATE_CLASS } from "./alphabet.ts";
import { Budget } from "./budget.ts";
import { Lengths } from "./lengths.ts";
import { minimize } from "./minimize.ts";
import { DEAD, type LazyAutomaton, type Table, tabulate } from "./table.ts";

/** The code points from `first` to `last`, both included, lead to `target`. */
export interface Edge {
  readonly first: number;
  readonly last: number;
  readonly target: number;
}

let nextId = 0;

const products = new LRUCache<string, Dfa>({
  maxSize: MAX_PATTERN_CACHE_BYTES,
  sizeCalculation: (dfa) => dfa.bytes,
});

/**
 * A minimal DFA over Unicode scalar values. State 0 is the start. Every state can reach acceptance, except
 * the single state of a DFA that accepts nothing. Lengths count code points.
 */
export class Dfa {
  /** Accepts every string. Any automaton for that language is this very object. */
  static readonly ANY: Dfa = new Dfa(Alphabet.separating([], new Budget("build its automaton")), {
    classCount: 2,
    targets: Int32Array.of(DEAD, 0),
    accepting: [true],
  });

  /** Unique in the process, to key caches. */
  readonly id: number = nextId++;
  readonly isEmpty: boolean;
  readonly stateCount: number;
  /** The maximum of `distance` over all states. */
  readonly longestDistance: number;
  /** Whether every state has arbitrarily long accepted continuations. */
  readonly isEndless: boolean;

  private readonly classCount: number;
  private readonly targets: Int32Array;
  private readonly lengths: Lengths;
  private readonly distances: readonly number[];
  private readonly edgeLists = new Map<number, readonly Edge[]>();
  private opposite: Dfa | undefined;

  private constructor(
    private readonly alphabet: Alphabet,
    table: Table,
  ) {
    this.classCount = table.classCount;
    this.targets = table.targets;
    this.lengths = new Lengths(table);
    this.distances = table.accepting.map((_, state) => this.lengths.shortest(state, 0));
    this.stateCount = this.distances.length;
    this.isEmpty = this.distances[0] === Infinity;
    this.longestDistance = this.distances.reduce((a, b) => Math.max(a, b));
    this.isEndless = this.distances.every((_, state) => this.lengths.isUnbounded(state));
  }

  /** @throws PatternLimitError */
  static from(automaton: LazyAutomaton, alphabet: Alphabet, budget = new Budget("combine automata")): Dfa {
    const table = minimize(tabulate(automaton, alphabet.size, budget));
    const isAny = table.targets.every((target, cell) => target === 0 || cell === SURROGATE_CLASS);
    return isAny ? Dfa.ANY : new Dfa(alphabet, table);
  }

  /** Roughly the memory that it holds, to bound caches. */
  get bytes(): number {
    const numbers = this.lengths.size + 3 * this.alphabet.starts.length;
    return 2000 + 200 * this.stateCount + this.targets.byteLength + 8 * numbers;
  }

  /** The state after `codePoint`, or -1 when no accepted string goes on that way. */
  next(state: number, codePoint: number): number {
    return this.targets[state * this.classCount + this.alphabet.classOf(codePoint)];
  }

  accepts(state: number): boolean {
    return this.distances[state] === 0;
  }

  /** False for a text with a lone surrogate, which is outside the alphabet. */
  matches(text: string): boolean {
    countWork(text.length / 4);
    let state = 0;
    for (const char of text) {
      state = this.next(state, char.codePointAt(0) as number);
      if (state === DEAD) return false;
    }
    return this.accepts(state);
  }

  /** The fewest code points to acceptance. */
  distance(state: number): number {
    return this.distances[state];
  }

  /** The live edges, sorted by code point. */
  edges(state: number): readonly Edge[] {
    const known = this.edgeLists.get(state);
    if (known) return known;
    countWork(this.alphabet.starts.length);
    const edges: { first: number; last: number; target: number }[] = [];
    this.alphabet.starts.forEach((first, range) => {
      const target = this.next(state, first);
      const last = this.alphabet.endOf(range) - 1;
      const previous = edges.at(-1);
      if (previous?.target === target && previous.last === first - 1) previous.last = last;
      else if (target !== DEAD) edges.push({ first, last, target });
    });
    this.edgeLists.set(state, edges);
    return edges;
  }

  /** Whether some accepted continuation has `atLeast` to `atMost` code points. */
  canFinish(state: number, atLeast: number, atMost: number): boolean {
    const length = this.shortest(state, atLeast);
    return length <= atMost && length < Infinity;
  }

  /** A shortest accepted continuation within the bounds, of readable characters. Requires `canFinish`. */
  finish(state: number, atLeast: number, atMost: number): string {
    if (!this.canFinish(state, atLeast, atMost)) {
      throw new InvalidArgumentError(`No accepted continuation has ${atLeast} to ${atMost} characters`);
    }
    countWork(this.shortest(state, atLeast) * (1 + this.classCount / 4));
    let text = "";
    let current = state;
    for (let left = this.shortest(state, atLeast) - 1; left >= 0; left--) {
      for (const codePoint of this.alphabet.readableMembers()) {
        const target = this.next(current, codePoint);
        if (target === DEAD || this.shortest(target, left) !== left) continue;
        text += String.fromCodePoint(codePoint);
        current = target;
        break;
      }
    }
    return text;
  }

  /** @throws PatternLimitError */
  intersect(other: Dfa): Dfa {
    if (other === this || other === Dfa.ANY || this.isEmpty) return this;
    if (this === Dfa.ANY || other.isEmpty) return other;
    const key = `${Math.min(this.id, other.id)} and ${Math.max(this.id, other.id)}`;
    const known = products.get(key);
    if (known) return known;
    const product = this.product(other);
    products.set(key, product);
    return product;
  }

  /** @throws PatternLimitError */
  complement(): Dfa {
    this.opposite ??= this.flipped();
    this.opposite.opposite ??= this;
    return this.opposite;
  }

  private product(other: Dfa): Dfa {
    const alphabet = this.alphabet.refine(other.alphabet);
    const width = other.stateCount;
    const pairs: LazyAutomaton = {
      start: 0,
      next: (pair, charClass) => {
        const mine = this.next(Math.floor(pair / width), alphabet.members[charClass]);
        const theirs = other.next(pair % width, alphabet.members[charClass]);
        return mine === DEAD || theirs === DEAD ? DEAD : mine * width + theirs;
      },
      accepts: (pair) => this.accepts(Math.floor(pair / width)) && other.accepts(pair % width),
    };
    return Dfa.from(pairs, alphabet);
  }

  private flipped(): Dfa {
    const sink = this.stateCount;
    const flipped: LazyAutomaton = {
      start: 0,
      next: (state, charClass) => {
        const target = state === sink ? DEAD : this.targets[state * this.classCount + charClass];
        return target === DEAD ? sink : target;
      },
      accepts: (state) => state === sink || !this.accepts(state),
    };
    return Dfa.from(flipped, this.alphabet);
  }

  private shortest(state: number, atLeast: number): number {
    const distance = this.distances[state];
    return atLeast <= distance ? distance : this.lengths.shortest(state, atLeast);
  }
}
