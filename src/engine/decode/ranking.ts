import { checkPrediction } from "../../models/check-model.ts";
import type { Model, Prediction, PredictOptions } from "../../models/model.ts";
import type { Cursor } from "./cursor.ts";
import { type Sampler, softmax } from "./sampler.ts";
import { standIns } from "./stand-ins.ts";

export interface TokenProbability {
  readonly token: number;
  readonly probability: number;
}

export interface Candidate<C> extends TokenProbability {
  readonly logit: number;
  readonly cursor: C;
}

/** Enough of the model's picks to estimate probabilities from. */
const LEAST_COUNT = 32;
const ENOUGH_FOR_PROBABILITIES = 8;
/** A token this far below the best is a thousand times less likely. */
const NEGLIGIBLE_LOGITS = Math.log(1000);
const LEAST_PROBABILITY = 1e-5;

/** The tokens of a prediction that are not negligible, with their probabilities among all tokens. */
export function likeliest({ tokens, logits }: Prediction): TokenProbability[] {
  return softmax(Array.from(logits))
    .map((probability, index) => ({ token: tokens[index], probability }))
    .filter(({ probability }) => probability > LEAST_PROBABILITY);
}

/** Asks a model for its best tokens. */
export class Ranker {
  private readonly count: number;

  constructor(
    private readonly model: Model,
    private readonly sampler: Sampler,
    private readonly scope: Pick<PredictOptions, "functionPrefix" | "stage" | "sequence" | "signal">,
  ) {
    this.count = Math.min(Math.max(2 * sampler.width, LEAST_COUNT), model.vocabulary.size);
  }

  /** The model's own picks, with no mask. */
  predict(tokens: readonly number[], guesses?: PredictOptions["guesses"]): Promise<Prediction> {
    return this.ask(tokens, { count: this.count, guesses });
  }

  /**
   * At least the sampler's `width` best allowed tokens, with their probabilities among themselves. A trained model
   * mostly keeps to the format, so its own picks are tried first, and a mask is built only when too few are allowed.
   */
  async allowed<C extends Cursor<C>>(
    tokens: readonly number[],
    cursor: C,
    picks: Prediction,
    endsNumber = false,
  ): Promise<Candidate<C>[]> {
    const { vocabulary } = this.model;
    const { width, temperature } = this.sampler;
    const margin = NEGLIGIBLE_LOGITS * Math.max(1, temperature);
    const wanted = Math.max(width, ENOUGH_FOR_PROBABILITIES);
    let count = this.count;
    let allowed = keepAllowed(picks, cursor, wanted);

    if (cursor.inDocument && picks.tokens.length > 0 && allowed[0]?.token !== picks.tokens[0]) {
      const mask = standIns(picks.tokens[0], vocabulary, cursor, endsNumber);
      const others = mask
        ? keepAllowed(await this.ask(tokens, { count, allowed: mask, margin }), cursor, wanted)
        : [];
      if (others.length > 0) return others;
    }

    const missesLittle =
      allowed.length >= width && allowed[0].logit - picks.logits[picks.logits.length - 1] > NEGLIGIBLE_LOGITS;
    if (allowed.length >= wanted || missesLittle) return allowed;

    const mask = cursor.mask();
    if (mask) return keepAllowed(await this.ask(tokens, { count, allowed: mask, margin }), cursor, wanted);
    while (allowed.length < width && count < vocabulary.size) {
      count = Math.min(count * 32, vocabulary.size);
      allowed = keepAllowed(await this.ask(tokens, { count }), cursor, width);
    }
    return allowed;
  }

  private async ask(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    const prediction = await this.sampler.logits.predict(this.model, tokens, { ...options, ...this.scope });
    checkPrediction(prediction, options);
    return prediction;
  }
}

function keepAllowed<C extends Cursor<C>>(picks: Prediction, from: C, most: number): Candidate<C>[] {
  const kept: Omit<Candidate<C>, "probability">[] = [];
  for (let index = 0; index < picks.tokens.length && kept.length < most; index++) {
    const token = picks.tokens[index];
    // Some models have more logits than tokens, which `after` refuses like any control token.
    const cursor = from.after(token);
    if (cursor) kept.push({ token, logit: picks.logits[index], cursor });
  }
  const probabilities = softmax(kept.map(({ logit }) => logit));
  return kept.map((candidate, index) => ({ ...candidate, probability: probabilities[index] }));
}
