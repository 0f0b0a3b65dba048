import type * as Transformers from "@huggingface/transformers";
import type { Prediction, PredictOptions } from "../model.ts";
import { prefill, type Sequence, sameTokens } from "../prefill.ts";
import { rankLogits } from "../ranking.ts";
import type { Session } from "../runtime-model.ts";
import { cacheOf, canCrop, copyCache, type KvCache, releaseCache } from "./kv-cache.ts";

interface State {
  readonly tokens: readonly number[];
  readonly cache: KvCache;
}

const EMPTY: State = { tokens: [], cache: {} };

/** The shared prefix and the latest prompt. Each holds a whole cache. */
const MOST_CHECKPOINTS = 2;

/** Runs a graph step by step. All state lives here, so several sessions can share one loaded model. */
export class OnnxSession implements Session, Sequence {
  evaluatedTokens = 0;
  readonly #runtime: typeof Transformers;
  readonly #model: Transformers.PreTrainedModel;
  readonly #vocabularySize: number;
  readonly #release: () => Promise<void>;
  /** Old exports with this input take just one token at a time once they have a cache. */
  readonly #hasCacheBranch: boolean;
  #state = EMPTY;
  /** Each is a prefix of the next, and of `#state`. */
  #checkpoints: State[] = [];
  #latest: { readonly after: readonly number[]; readonly logits: Float32Array } | undefined;

  constructor(
    runtime: typeof Transformers,
    model: Transformers.PreTrainedModel,
    vocabularySize: number,
    release: () => Promise<void>,
  ) {
    this.#runtime = runtime;
    this.#model = model;
    this.#vocabularySize = vocabularySize;
    this.#release = release;
    this.#hasCacheBranch = Object.values<{ inputNames: string[] }>(model.sessions).some(({ inputNames }) =>
      inputNames.includes("use_cache_branch"),
    );
  }

  async predict(tokens: readonly number[], { count, allowed, signal }: PredictOptions): Promise<Prediction> {
    if (!this.#latest || !sameTokens(this.#latest.after, tokens)) {
      const logits = await this.append(await prefill(this, tokens, signal));
      this.#latest = { after: tokens, logits };
    }
    return rankLogits(this.#latest.logits, count, allowed);
  }

  get tokens(): readonly number[] {
    return this.#state.tokens;
  }

  get needsCheckpoints(): boolean {
    return !canCrop(this.#state.cache, this.tokens.length);
  }

  async rewind(length: number): Promise<void> {
    const { tokens, cache } = this.#state;
    this.#checkpoints = this.#checkpoints.filter((checkpoint) => checkpoint.tokens.length <= length);
    if (length === 0 || this.needsCheckpoints) this.#moveTo(this.#checkpoints.at(-1) ?? EMPTY);
    else
      this.#moveTo({ tokens: tokens.slice(0, length), cache: await copyCache(this.#runtime, cache, length) });
  }

  /** Returns the logits that follow the last token. */
  async append(tokens: readonly number[]): Promise<Float32Array> {
    const all = [...this.tokens, ...tokens];
    // A graph that returns no cache must read everything again.
    if (Object.keys(this.#state.cache).length === 0) return this.#forward(all, all.length);
    if (!this.#hasCacheBranch) return this.#forward(all, tokens.length);
    for (const token of tokens.slice(0, -1)) await this.#forward([...this.tokens, token], 1);
    return this.#forward(all, 1);
  }

  async checkpoint(): Promise<void> {
    const cache = await copyCache(this.#runtime, this.#state.cache);
    // The newest gives way, since the oldest is the prefix that most prompts share.
    this.#checkpoints = [...this.#checkpoints.slice(0, MOST_CHECKPOINTS - 1), { tokens: this.tokens, cache }];
  }

  dispose(): Promise<void> {
    this.#moveTo(EMPTY);
    this.#checkpoints = [];
    return this.#release();
  }

  /** Evaluates the last `count` of `tokens`; the cache holds the others. */
  async #forward(tokens: readonly number[], count: number): Promise<Float32Array> {
    const { Tensor, DynamicCache } = this.#runtime;
    const outputs: Record<string, Transformers.Tensor> = await this.#model.forward({
      input_ids: new Tensor("int64", BigInt64Array.from(tokens.slice(-count), BigInt), [1, count]),
      attention_mask: new Tensor("int64", new BigInt64Array(tokens.length).fill(1n), [1, tokens.length]),
      past_key_values: count < tokens.length ? new DynamicCache(this.#state.cache) : undefined,
      // A graph without this input returns logits for every position.
      num_logits_to_keep: new Tensor("int64", [1n], []),
    });
    this.evaluatedTokens += count;
    this.#moveTo({ tokens, cache: cacheOf(outputs) });

    // Graphs pad their rows beyond the vocabulary.
    const { data, dims } = outputs.logits.to("float32");
    const lastRow = (data as Float32Array).subarray(-dims[dims.length - 1]);
    return lastRow.slice(0, this.#vocabularySize);
  }

  #moveTo(state: State): void {
    releaseCache(this.#state.cache);
    this.#state = state;
  }
}
