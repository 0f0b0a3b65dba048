import { type Burn, countWork, fuelLeft } from "../../core/work.ts";
import type { Dfa } from "../../patterns/dfa.ts";
import type { Language } from "../../patterns/pattern.ts";
import type { Boundaries } from "./boundaries.ts";
import { codePointAt, type SuffixTrie, widthOf } from "./suffix-trie.ts";
import { hasWord, type Words } from "./words.ts";

/** The strings of a language that are whole excerpts of `source`. */
export interface QuotedStrings extends Language {
  readonly excluded: Words;
  readonly source: SuffixTrie;
}

/** An excerpt, as offsets in the source's text. It has `count` code points, and leads the DFA to `state`. */
export interface Run {
  readonly start: number;
  readonly end: number;
  readonly state: number;
  readonly count: number;
}

/** A search of the whole text that has tried every start before `at`. */
interface Scan {
  at: number;
  best: Run | undefined;
}

/** Runs from different starts soon fall into one state, so their outcomes are kept at every this many units. */
const STRIDE = 32;
/** Bounds the memory of a pattern whose runs stay apart, as those of `^.{500}x` do. */
const MAX_OUTCOMES = 2 ** 18;
/** In steps of a request's work, for each code point that is read. */
const STEP_COST = 0.5;

/** The fuel for one piece of a search ahead. */
const PIECE_STEPS = 300_000;
/** Left to the analysis, which then runs out in the search, and so can name the keyword at fault. */
const RESERVED_STEPS = 1_500_000;

const searches = new WeakMap<SuffixTrie, WeakMap<Dfa, QuotationSearch>>();

/** Finds the excerpts that a pattern allows. Strings with the same pattern share one, whatever their lengths. */
export class QuotationSearch {
  /** By a place and a state, the first match from there, counted from there. */
  private readonly outcomes = new Map<number, Run | undefined>();
  private readonly scans = new Map<string, Scan>();

  private constructor(
    private readonly text: string,
    private readonly boundaries: Boundaries,
    private readonly dfa: Dfa,
  ) {}

  static of({ source, dfa }: QuotedStrings): QuotationSearch {
    const byDfa = searches.get(source) ?? new WeakMap<Dfa, QuotationSearch>();
    const search = byDfa.get(dfa) ?? new QuotationSearch(source.text, source.boundaries, dfa);
    searches.set(source, byDfa.set(dfa, search));
    return search;
  }

  /** A shortest quotation of the whole text. */
  shortest(shape: QuotedStrings): Run | undefined {
    return this.scan(shape, () => true).best;
  }

  /** Does the work of `shortest` in pieces. In one piece, a costly pattern would hold the event loop for seconds. */
  async searchAhead(shape: QuotedStrings, burn: Burn): Promise<void> {
    const piece = (): boolean => {
      const floor = Math.max(fuelLeft() - PIECE_STEPS, RESERVED_STEPS);
      return !this.scan(shape, () => fuelLeft() > floor).isDone && fuelLeft() > RESERVED_STEPS;
    };
    while (await burn(piece));
  }

  /** Goes on from where the last scan for this shape stopped. */
  private scan(shape: QuotedStrings, mayGoOn: () => boolean): { best: Run | undefined; isDone: boolean } {
    const key = JSON.stringify([shape.minLength, shape.maxLength, shape.excluded]);
    const scan = this.scans.get(key) ?? { at: 0, best: undefined };
    this.scans.set(key, scan);
    const lastStart = this.text.length - leastLength(shape);
    while (scan.at < lastStart && this.mayImprove(shape, scan.best, 0, 0)) {
      if (!mayGoOn()) return { best: scan.best, isDone: false };
      scan.best = this.improve(shape, scan.best, { start: scan.at, end: scan.at, state: 0, count: 0 });
      do scan.at++;
      while (!this.boundaries.mayBegin(scan.at));
    }
    return { best: scan.best, isDone: true };
  }

  /** A shortest one that begins with the node's excerpt, which has `count` code points and leads to `state`. */
  shortestFrom(shape: QuotedStrings, node: SuffixTrie, state: number, count: number): Run | undefined {
    let best: Run | undefined;
    for (const start of node.starts) {
      if (!this.mayImprove(shape, best, state, count)) break;
      best = this.improve(shape, best, { start, end: start + node.length, state, count });
    }
    return best;
  }

  private mayImprove(shape: QuotedStrings, best: Run | undefined, state: number, count: number): boolean {
    return this.dfa.canFinish(state, leastLength(shape) - count, mostLength(shape, best) - count);
  }

  /** The first quotation that `from` grows into, if that is shorter than `best`. Otherwise `best`. */
  private improve(shape: QuotedStrings, best: Run | undefined, from: Run): Run | undefined {
    let run = this.toMatch(from);
    while (run && run.count <= mostLength(shape, best)) {
      const isLongEnough = run.count >= leastLength(shape);
      if (isLongEnough && !hasWord(shape.excluded, this.text.slice(run.start, run.end))) return run;
      run = this.toMatch(this.step(run));
    }
    return best;
  }

  private step({ start, end, state, count }: Run): Run | undefined {
    countWork(STEP_COST);
    const codePoint = codePointAt(this.text, end);
    const next = this.dfa.next(state, codePoint);
    return next < 0 ? undefined : { start, end: end + widthOf(codePoint), state: next, count: count + 1 };
  }

  /** Reads on until the DFA accepts at a boundary. */
  private toMatch(from: Run | undefined): Run | undefined {
    const { dfa } = this;
    const passed: [key: number, count: number][] = [];
    let run = from;
    while (run && !(dfa.accepts(run.state) && this.boundaries.mayEnd(run.end))) {
      const key: number = run.end * dfa.stateCount + run.state;
      // Outcomes are kept at two adjacent offsets, since a run skips an offset inside a surrogate pair.
      const isKept: boolean = run.end % STRIDE < 2;
      if (isKept && this.outcomes.has(key)) {
        const match = this.outcomes.get(key);
        run = match && { ...match, start: run.start, count: run.count + match.count };
      } else {
        if (isKept) passed.push([key, run.count]);
        run = this.step(run);
      }
    }
    if (this.outcomes.size > MAX_OUTCOMES + this.text.length) this.outcomes.clear();
    for (const [key, count] of passed) this.outcomes.set(key, run && { ...run, count: run.count - count });
    return run;
  }
}

/** An empty quotation would point at nothing. */
function leastLength({ minLength }: Language): number {
  return Math.max(minLength, 1);
}

function mostLength({ maxLength }: Language, best: Run | undefined): number {
  return best ? best.count - 1 : maxLength;
}
