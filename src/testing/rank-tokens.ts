import type { Prediction, PredictOptions } from "../models/model.ts";

/** A prediction from the logits of a few tokens. The others come far behind, in an order that `salt` picks. */
export function rankTokens(
  logits: ReadonlyMap<number, number>,
  size: number,
  { count, allowed }: PredictOptions,
  salt = 0,
): Prediction {
  const isAllowed = (token: number): boolean => !allowed || (allowed[token >>> 5] & (1 << token)) !== 0;
  const ranked = [...logits].filter(([token]) => isAllowed(token)).sort((a, b) => b[1] - a[1]);
  const floor = Math.min(0, ...logits.values()) - 20;
  // A stride that is prime to the size visits every token once.
  for (let rank = 0; rank < size && ranked.length < count; rank++) {
    const token = (salt + rank * 7919) % size;
    if (isAllowed(token) && !logits.has(token)) ranked.push([token, floor - rank / size]);
  }
  const best = ranked.slice(0, count);
  return { tokens: best.map(([token]) => token), logits: best.map(([, logit]) => logit) };
}
