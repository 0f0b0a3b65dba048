// The runtime's half of speculative decoding: which of the proposed draft tokens to evaluate, and where their
// logits are kept until the decode loop asks for them.

import { commonPrefixLength } from "./cache/prefill.ts";
import type { DraftProposal } from "./model.ts";

/** A linear model of what a forward pass costs. The unit is a pass over a single token. */
export interface PassCosts {
  /** Paid once by a pass over several tokens. */
  readonly batch: number;
  /** Paid for each of its tokens. */
  readonly token: number;
  /** Paid for each further position whose logits are read. */
  readonly logits: number;
}

/** Draft tokens, appended to a forward pass that is needed anyway. */
export interface Draft {
  readonly tokens: readonly number[];
  /**
   * Where logits are read, each given as the number of draft tokens before it. The first stop is always 0.
   */
  readonly stops: readonly number[];
}

/** In tokens. Past this, a batch costs about as much for each token as a prompt does. */
export const MAX_DRAFT = 24;

/** Hardly a guess is likelier than this. */
const MAX_CHANCE = 0.9;

export const NO_DRAFT: Draft = { tokens: [], stops: [0] };

/**
 * Takes as many leading guesses as maximize the expected saving, given `pending` tokens that need a pass
 * anyway.
 */
export function chooseDraft(guesses: Iterable<DraftProposal>, pending: number, costs: PassCosts): Draft {
  const passOver = (count: number): number => (count === 1 ? 1 : costs.batch + count * costs.token);
  // Chances only fall. Below this one not even a short run pays, so no more guesses need be made.
  const leastChance = Math.min(costs.token + costs.logits, (2 * costs.token + costs.logits) / passOver(2));
  if (leastChance >= MAX_CHANCE) return NO_DRAFT;
  let best = { draft: NO_DRAFT, gain: 0 };
  let draft = NO_DRAFT;
  let saved = 0;
  for (const guess of guesses) {
    if (guess.chance < leastChance) break;
    const tokens = [...draft.tokens, ...guess.tokens];
    draft = { tokens, stops: [...draft.stops, tokens.length] };
    saved += guess.chance * passOver(guess.tokens.length) - costs.logits;
    const gain = saved - (passOver(pending + tokens.length) - passOver(pending));
    if (gain > best.gain) best = { draft, gain };
  }
  return best.draft;
}

/** The logits of the latest forward pass: after its own tokens, and at each stop of its draft. */
export class DraftLogits<Logits> {
  private readonly tokens: readonly number[];
  private readonly byLength: ReadonlyMap<number, Logits>;

  constructor(tokens: readonly number[], draft: Draft, logitsAt: (stop: number) => Logits) {
    this.tokens = [...tokens, ...draft.tokens];
    this.byLength = new Map(draft.stops.map((stop) => [tokens.length + stop, logitsAt(stop)]));
  }

  /**
   * The logits after exactly these tokens. Undefined once they depart from the draft, which is then rejected.
   */
  after(tokens: readonly number[]): Logits | undefined {
    const isOnPath = commonPrefixLength(tokens, this.tokens) === tokens.length;
    return isOnPath ? this.byLength.get(tokens.length) : undefined;
  }
}
