// With no budget, a model that is caught in a loop would write until its context is full. A loop cannot be told
// from an answer that repeats on purpose, except by its length. So only a long, exact cycle counts as one.

/** A loop may take a quarter of the room that the prompt leaves, within these bounds. */
const MIN_LOOP = 1024;
const MAX_LOOP = 8192;
const FEWEST_CYCLES = 4;
/** Over this many tokens, an ending that the repetition brings nearer has become measurably shorter. */
const PROGRESS_TOKENS = 64;

/** Watches the tokens of one decoding for a cycle that leads nowhere. */
export class RepetitionGuard {
  private readonly limit: number;
  private readonly tokens: number[] = [];
  /** For each period, how many of the latest tokens equal the token that far before them. */
  private readonly runs: Uint32Array;
  /** Taken when a cycle reaches the limit, and compared at the same place in a later cycle. */
  private mark: { readonly dueAt: number; readonly owed: number } | undefined;

  constructor(room: number) {
    this.limit = Math.min(Math.max(Math.floor(room / 4), MIN_LOOP), MAX_LOOP);
    this.runs = new Uint32Array(Math.floor(this.limit / FEWEST_CYCLES) + 1);
  }

  /**
   * Adds a token, and tells whether the model is now stuck. `owed` counts the tokens of the shortest ending.
   * While that falls, the constraint asks for the repetition, as `minItems` does.
   */
  add(token: number, owed: () => number): boolean {
    const period = this.cycleAfter(token);
    if (period === undefined) {
      this.mark = undefined;
      return false;
    }
    const { length } = this.tokens;
    this.mark ??= { dueAt: length + period * Math.ceil(PROGRESS_TOKENS / period), owed: owed() };
    if (length < this.mark.dueAt) return false;
    if (owed() >= this.mark.owed) return true;
    this.runs.fill(0);
    return false;
  }

  /** The shortest period with which the latest tokens have repeated up to the limit. */
  private cycleAfter(token: number): number | undefined {
    const last = this.tokens.push(token) - 1;
    let found: number | undefined;
    for (let period = Math.min(last, this.runs.length - 1); period > 0; period--) {
      this.runs[period] = this.tokens[last - period] === token ? this.runs[period] + 1 : 0;
      if (this.runs[period] >= this.limit) found = period;
    }
    return found;
  }
}
