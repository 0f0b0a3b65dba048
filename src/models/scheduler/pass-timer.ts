import type { PassCosts } from "../speculation.ts";

/**
 * What one more token can add to a pass: from a CPU to a large GPU. The steps are coarse, so
 * that noise in the timings does not change the batches, and with them how near ties fall.
 */
const TOKEN_COSTS = [1 / 3, 1 / 16, 1 / 64, 1 / 256];

/** Passes up to this size show the fixed cost, and those from `LONG_PASS` on show a token's. */
const SHORT_PASS = 2;
const LONG_PASS = 16;

/** Sorting the best logits at one position, which the CPU does on any device. */
const LOGITS_COST = 0.08;

/** The mean size of a pass follows about this many of the latest. Larger passes than `LONG_RUN` are a prompt's. */
const RECENT_PASSES = 32;
const LONG_RUN = 32;

/** Learns what a pass costs on this device from the passes that run anyway. */
export class PassTimer {
  // Minima, since other work on the machine only ever makes a pass slower.
  private short = Number.POSITIVE_INFINITY;
  private perToken = Number.POSITIVE_INFINITY;

  private meanRun = 4;

  constructor(private readonly device: "cpu" | "gpu") {}

  record(tokens: number, milliseconds: number): void {
    if (tokens <= LONG_RUN) this.meanRun += (tokens - this.meanRun) / RECENT_PASSES;
    if (tokens <= SHORT_PASS) this.short = Math.min(this.short, milliseconds);
    if (tokens >= LONG_PASS) this.perToken = Math.min(this.perToken, milliseconds / tokens);
  }

  /**
   * Whether sequences gain by sharing passes. They share only a pass's fixed cost, and each attends to its own cache.
   * On a CPU, the runs of forced and draft tokens in a call already outweigh that cost. Prose does not.
   */
  get sharingPays(): boolean {
    return this.meanRun * this.tokenCost < 0.7;
  }

  /** Infinite until a long pass has been seen. */
  millisecondsFor(tokens: number): number {
    return tokens * this.perToken;
  }

  get hasSeenShortPass(): boolean {
    return Number.isFinite(this.short);
  }

  /** What one more token adds to a pass, where a pass over a single token costs 1. */
  get tokenCost(): number {
    if (!Number.isFinite(this.short + this.perToken)) return TOKEN_COSTS[this.device === "cpu" ? 0 : 1];
    const measured = this.perToken / this.short;
    return TOKEN_COSTS.findLast((cost) => measured < cost * 1.5) ?? TOKEN_COSTS[0];
  }

  /** The costs for one of `company` sequences. They share a pass's fixed cost, so drafts save less. */
  costsAmong(company: number): PassCosts {
    const { tokenCost } = this;
    const token = (tokenCost * company) / (1 + tokenCost * (company - 1));
    return { batch: company === 1 ? 1 : 1 - token, token, logits: LOGITS_COST };
  }
}
