import type * as LlamaCpp from "node-llama-cpp";
import type { Prediction, PredictOptions } from "../model.ts";
import { prefill, type Sequence, sameTokens } from "../prefill.ts";
import { isAllowed, rankLogits } from "../ranking.ts";
import type { Session } from "../runtime-model.ts";

type Token = LlamaCpp.Token;
type Ranking = (readonly [token: number, logit: number])[];

/** Reading this many of the best logits costs under a millisecond. Reading all of 150,000 costs 70. */
const SHORTLIST = 1024;

/** Up to this many tokens are cheaper to lift to the top with a bias than to find among all logits. */
const MOST_LIFTED = 5000;

/** Wider than any model's range of logits, and small enough to leave float32 four decimals. */
const LIFT = 1000;

/** Each is a copy of a recurrent model's state: tens of megabytes. */
const MOST_CHECKPOINTS = 8;

/**
 * llama.cpp shows logits only while it evaluates a token. So the best of them are kept, and the last
 * token is evaluated again only when those do not hold enough allowed tokens.
 */
export class LlamaSession implements Session, Sequence {
  evaluatedTokens = 0;
  readonly #runtime: typeof LlamaCpp;
  readonly #model: LlamaCpp.LlamaModel;
  readonly #sequence: LlamaCpp.LlamaContextSequence;
  readonly #vocabularySize: number;
  #shortlist: { readonly after: readonly number[]; readonly ranking: Ranking } | undefined;

  constructor(runtime: typeof LlamaCpp, context: LlamaCpp.LlamaContext, vocabularySize: number) {
    this.#runtime = runtime;
    this.#model = context.model;
    this.#sequence = context.getSequence({ checkpoints: { max: MOST_CHECKPOINTS } });
    this.#vocabularySize = vocabularySize;
  }

  async predict(tokens: readonly number[], { count, allowed, signal }: PredictOptions): Promise<Prediction> {
    if (!this.#shortlist || !sameTokens(this.#shortlist.after, tokens)) {
      this.#shortlist = { after: tokens, ranking: await this.#evaluate(tokens, SHORTLIST, signal) };
    }
    const found = this.#shortlist.ranking.filter(([token]) => isAllowed(allowed, token)).slice(0, count);
    if (found.length === count) return toPrediction(found);

    const others = this.#allowedBeyond(found, allowed);
    if (others.length === 0) return toPrediction(found);
    // The runtime ignores a bias on an end token.
    if (others.length > MOST_LIFTED || others.some((token) => this.#model.isEogToken(token))) {
      const logits = new Float32Array(this.#vocabularySize);
      for (const [token, logit] of await this.#evaluate(tokens, logits.length, signal)) logits[token] = logit;
      return rankLogits(logits, count, allowed);
    }
    const bias = this.#runtime.TokenBias.for(this.#model).set(others, { logit: LIFT });
    const lifted = await this.#evaluate(tokens, Math.min(count - found.length, others.length), signal, bias);
    for (const [token, logit] of lifted) found.push([token, logit - LIFT]);
    return toPrediction(found.sort((a, b) => b[1] - a[1]));
  }

  get tokens(): readonly number[] {
    return this.#sequence.contextTokens;
  }

  get needsCheckpoints(): boolean {
    return this.#sequence.needsCheckpoints;
  }

  rewind(length: number): Promise<void> {
    // With shifting allowed it would keep later tokens whose state came from another prefix.
    return this.#sequence.adaptStateToTokens(this.#sequence.contextTokens.slice(0, length), false);
  }

  append(tokens: readonly number[]): Promise<void> {
    this.evaluatedTokens += tokens.length;
    return this.#sequence.evaluateWithoutGeneratingNewTokens(tokens as Token[]);
  }

  checkpoint(): Promise<void> {
    return this.#sequence.takeCheckpoint();
  }

  dispose(): Promise<void> {
    return this.#model.dispose();
  }

  async #evaluate(
    tokens: readonly number[],
    topK: number,
    signal: AbortSignal | undefined,
    tokenBias?: LlamaCpp.TokenBias,
  ): Promise<Ranking> {
    const rest = (await prefill(this, tokens, signal)) as Token[];
    // These settings leave the logits as they are, and only cut the list.
    const generateNext = { logits: true, options: { temperature: 1, topP: 1, topK, tokenBias } };
    this.evaluatedTokens += rest.length;
    const outputs = await this.#sequence.controlledEvaluate([
      ...rest.slice(0, -1),
      [rest[rest.length - 1], { generateNext }],
    ]);
    return [...(outputs[rest.length - 1]?.next.logits ?? [])];
  }

  /** The allowed tokens that are not in `found`. Stops at one more than can be lifted. */
  #allowedBeyond(found: Ranking, allowed: Uint32Array | undefined): Token[] {
    const known = new Set(found.map(([token]) => token));
    const others: Token[] = [];
    for (let token = 0; token < this.#vocabularySize && others.length <= MOST_LIFTED; token++) {
      if (isAllowed(allowed, token) && !known.has(token)) others.push(token as Token);
    }
    return others;
  }
}

function toPrediction(ranking: Ranking): Prediction {
  return { tokens: ranking.map(([token]) => token), logits: ranking.map(([, logit]) => logit) };
}
