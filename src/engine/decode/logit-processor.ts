import { InvalidArgumentError } from "../../core/errors.ts";
import type { Model, Prediction, PredictOptions } from "../../models/model.ts";
import { isAllowed } from "../../models/ranking.ts";
import type { DecodeOptions } from "../options.ts";

type Scored = readonly [token: number, logit: number];

/**
 * Applies the penalties and the bias. A model gives only its best logits, yet the result is what all of them
 * would give: more are asked for until no token that has not been seen could be among the best.
 */
export class LogitProcessor {
  /** How often each token has been written in this request. */
  private readonly counts = new Map<number, number>();
  private readonly bias: ReadonlyMap<number, number>;
  private readonly presence: number;
  private readonly frequency: number;
  private readonly repetition: number;

  constructor(options: DecodeOptions) {
    this.presence = options.presencePenalty ?? 0;
    this.frequency = options.frequencyPenalty ?? 0;
    this.repetition = options.repetitionPenalty ?? 1;
    this.bias = new Map(Object.entries(options.logitBias ?? {}).map(([id, bias]) => [Number(id), bias]));
  }

  /** Counts a token that has been written. */
  accept(token: number): void {
    if (this.presence === 0 && this.frequency === 0 && this.repetition === 1) return;
    this.counts.set(token, (this.counts.get(token) ?? 0) + 1);
  }

  /** `model.predict`, with processed logits. */
  async predict(model: Model, tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    if (this.counts.size === 0 && this.bias.size === 0) return model.predict(tokens, options);
    const { size } = model.vocabulary;
    const touched = [...new Set([...this.counts.keys(), ...this.bias.keys()])];
    const stray = touched.find((token) => token >= size);
    if (stray !== undefined) {
      throw new InvalidArgumentError(`logitBias names token ${stray}, but the model has ${size} tokens.`);
    }

    const { count, allowed, margin = Number.POSITIVE_INFINITY, sequence, signal, stage } = options;
    // Twice as much as is wanted is nearly always enough at the first try.
    for (let reach = 2; ; reach *= 4) {
      const asked = { ...options, count: count * reach, margin: margin * reach };
      const raw = scored(await model.predict(tokens, asked));
      if (raw.length === 0) return { tokens: [], logits: [] };
      // No token that the model left out has a raw logit above this.
      const ceiling = raw.length === asked.count ? raw[raw.length - 1][1] : raw[0][1] - asked.margin;
      const known = this.ranked(raw);
      const needed = Math.max(known[count - 1]?.[1] ?? Number.NEGATIVE_INFINITY, known[0][1] - margin);
      if (ceiling > needed && asked.count < size) continue;

      // Of the tokens left out, only one that is raised can still get in. Those are asked for by name.
      const seen = new Set(raw.map(([token]) => token));
      const rising = touched.filter(
        (token) => !seen.has(token) && isAllowed(allowed, token) && this.process(token, ceiling) > needed,
      );
      if (rising.length > 0) {
        const mask = model.vocabulary.emptyMask();
        for (const token of rising) mask[token >>> 5] |= 1 << token;
        raw.push(
          ...scored(
            await model.predict(tokens, { count: rising.length, allowed: mask, sequence, signal, stage }),
          ),
        );
      }
      const best = (rising.length > 0 ? this.ranked(raw) : known)
        .slice(0, count)
        .filter(([, logit]) => !(logit < needed));
      return { tokens: best.map(([token]) => token), logits: best.map(([, logit]) => logit) };
    }
  }

  private ranked(raw: readonly Scored[]): Scored[] {
    return raw
      .map(([token, logit]): Scored => [token, this.process(token, logit)])
      .sort((a, b) => b[1] - a[1]);
  }

  /** It never falls as the logit rises, so a bound on a raw logit gives a bound on the processed one. */
  private process(token: number, logit: number): number {
    const biased = logit + (this.bias.get(token) ?? 0);
    const count = this.counts.get(token);
    if (count === undefined) return biased;
    const scaled = biased > 0 ? biased / this.repetition : biased * this.repetition;
    return scaled - this.presence - this.frequency * count;
  }
}

function scored({ tokens, logits }: Prediction): Scored[] {
  return Array.from(tokens, (token, index) => [token, logits[index]]);
}
