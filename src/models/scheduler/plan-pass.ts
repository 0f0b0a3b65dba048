// Decides which pending tokens go into the next forward pass.
//
// llama.cpp splits a batch into micro-batches, each of adjacent sequences with equally many tokens, and every
// micro-batch reads all the weights. So a pass is cheapest as one rectangle. Longer sequences wait for the next
// pass, and shorter or idle ones are padded, whichever gets the most tokens done for the cost.

/** One sequence, in the order of the runtime's ids. */
export interface Row {
  /** The tokens that wait for a pass. */
  readonly pending: number;
  /** Whether filler tokens can be evaluated on it and erased again. */
  readonly canPad: boolean;
}

export interface Share {
  /** How many of the pending tokens go in. */
  readonly tokens: number;
  readonly padding: number;
}

/** The runtime's batch size. */
export const MAX_PASS_TOKENS = 512;
export const MAX_PADDING = 32;

/** A pass of several sequences takes at most as long as this many single-token passes, so none waits long. */
const MAX_SHARED_PASS = 32;

/** @param tokenCost What one more token adds to a pass, where a pass over a single token costs 1. */
export function planPass(rows: readonly Row[], tokenCost: number): Share[] {
  const waiting = rows.filter(({ pending }) => pending > 0);
  if (waiting.length === 1) {
    return rows.map(({ pending }) => ({ tokens: Math.min(pending, MAX_PASS_TOKENS), padding: 0 }));
  }
  const limits = {
    overhead: 1 / tokenCost - 1,
    tokens: Math.min(MAX_PASS_TOKENS, MAX_SHARED_PASS / tokenCost),
  };
  const widest = Math.max(1, Math.min(MAX_PADDING, Math.floor(limits.tokens / waiting.length)));
  const narrowest = Math.min(...waiting.map(({ pending, canPad }) => (canPad ? widest : pending)), widest);
  const widths = new Set(waiting.map(({ pending }) => Math.min(pending, narrowest)));
  const plans = Array.from(widths, (width) => planAt(width, rows, limits));
  return plans.reduce((best, plan) => (plan.efficiency > best.efficiency ? plan : best)).shares;
}

interface Limits {
  /** What a micro-batch costs beside its tokens, in tokens. */
  readonly overhead: number;
  readonly tokens: number;
}

/** A rectangle of this width, and then the rest of those rows that are worth a micro-batch of their own. */
function planAt(
  width: number,
  rows: readonly Row[],
  limits: Limits,
): { shares: Share[]; efficiency: number } {
  const { overhead } = limits;
  const shares = rows.map(({ pending }) => ({
    tokens: Math.min(pending, width),
    padding: pending > 0 ? Math.max(0, width - pending) : 0,
  }));
  let size = width * rows.filter(({ pending }) => pending > 0).length;
  let microBatches = 1;
  for (const gap of gapsIn(rows)) {
    const filler = gap.length * width;
    if (filler < overhead && size + filler <= limits.tokens && gap.every((index) => rows[index].canPad)) {
      for (const index of gap) shares[index].padding = width;
      size += filler;
    } else microBatches++;
  }

  let useful = shares.reduce((sum, { tokens }) => sum + tokens, 0);
  const efficiency = (): number => useful / (size + microBatches * overhead);
  // The shortest go first, so that a long prompt cannot starve them.
  for (const index of [...rows.keys()].sort((a, b) => rows[a].pending - rows[b].pending)) {
    const rest = Math.min(rows[index].pending - width, limits.tokens - size);
    if (rest <= 0 || rest / (rest + overhead) <= efficiency()) continue;
    shares[index].tokens += rest;
    useful += rest;
    size += rest;
    microBatches++;
  }
  return { shares, efficiency: efficiency() };
}

/** The runs of idle rows that lie between waiting ones, as indexes. */
function gapsIn(rows: readonly Row[]): number[][] {
  const waiting = [...rows.keys()].filter((index) => rows[index].pending > 0);
  return waiting
    .slice(1)
    .map((end, at) => Array.from({ length: end - waiting[at] - 1 }, (_, offset) => waiting[at] + 1 + offset))
    .filter((gap) => gap.length > 0);
}
