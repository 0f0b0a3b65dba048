import type * as Transformers from "@huggingface/transformers";
import { chooseDraft, NO_DRAFT, Outlook, type PassCosts } from "../drafts.ts";
import type { Prediction, PredictOptions } from "../model.ts";
import { prefill, type Sequence } from "../prefill.ts";
import { PrefixCache, type Restorable, type Snapshot } from "../prefix-cache.ts";
import { rankLogits } from "../ranking.ts";
import type { Session } from "../runtime-model.ts";
import { cacheOf, canCrop, copyCache, type KvCache, releaseCache, sizeOf } from "./kv-cache.ts";

interface State {
  readonly tokens: readonly number[];
  readonly cache: KvCache;
}

const EMPTY: State = { tokens: [], cache: {} };

/** The shared prefix and the latest prompt. Each holds a whole cache. */
const MOST_CHECKPOINTS = 2;

/** Measured on a CPU, where a pass mostly waits for the weights to come from memory. */
const COSTS: PassCosts = { batch: 1, token: 0.04, logits: 0.02 };

/** The logits that follow the token at this distance from the last one, if the graph gave them. */
type Rows = (fromEnd: number) => Float32Array | undefined;

/** Runs a graph step by step. All state lives here, so several sessions can share one loaded model. */
export class OnnxSession implements Session, Sequence, Restorable {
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
  readonly #prefixes = new PrefixCache(this);
  #latest: Outlook<Float32Array | undefined> | undefined;
  /** False once the graph has shown that it gives only the last position's logits. */
  #givesRows = true;
  /** Whether the graph's latest cache could be cropped, as a wrong guess or another prompt's end must be. */
  #canTakeBack = false;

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

  async predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    const logits = this.#latest?.after(tokens) ?? (await this.#lookAhead(tokens, options));
    return rankLogits(logits, options.count, options.allowed);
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

  async append(tokens: readonly number[], rows = 1): Promise<Rows> {
    const all = [...this.tokens, ...tokens];
    // A graph that returns no cache must read everything again.
    if (Object.keys(this.#state.cache).length === 0) return this.#forward(all, all.length, rows);
    if (!this.#hasCacheBranch) return this.#forward(all, tokens.length, rows);
    for (const token of tokens.slice(0, -1)) await this.#forward([...this.tokens, token], 1);
    return this.#forward(all, 1);
  }

  async checkpoint(): Promise<void> {
    const cache = await copyCache(this.#runtime, this.#state.cache);
    // The newest gives way, since the oldest is the prefix that most prompts share.
    this.#checkpoints = [...this.#checkpoints.slice(0, MOST_CHECKPOINTS - 1), { tokens: this.tokens, cache }];
  }

  async snapshot(): Promise<Snapshot> {
    const state = { tokens: this.tokens, cache: await copyCache(this.#runtime, this.#state.cache) };
    const restore = async (): Promise<boolean> => {
      this.#checkpoints = [];
      this.#moveTo(state);
      return true;
    };
    return { tokens: state.tokens, bytes: sizeOf(state.cache), restore };
  }

  dispose(): Promise<void> {
    this.#prefixes.clear();
    this.#moveTo(EMPTY);
    this.#checkpoints = [];
    return this.#release();
  }

  /** Evaluates the tokens and the guesses that are worth it, and keeps the logits after each. */
  async #lookAhead(
    tokens: readonly number[],
    { guesses = [], signal }: PredictOptions,
  ): Promise<Float32Array> {
    if (this.#canTakeBack) await this.#prefixes.approach(tokens);
    const rest = await prefill(this, tokens, signal);
    const mayDraft = this.#canTakeBack && this.#givesRows && !this.#hasCacheBranch;
    const draft = mayDraft ? chooseDraft(guesses, rest.length, COSTS) : NO_DRAFT;
    const rows = await this.append([...rest, ...draft.tokens], draft.tokens.length + 1);
    this.#latest = new Outlook(tokens, draft, (stop) => rows(draft.tokens.length - stop));
    const logits = this.#latest.after(tokens);
    if (logits) return logits;
    this.#givesRows = false;
    return this.#lookAhead(tokens, { count: 1, signal });
  }

  /** Evaluates the last `count` of `tokens`; the cache holds the others. */
  async #forward(tokens: readonly number[], count: number, rows = 1): Promise<Rows> {
    const { Tensor, DynamicCache } = this.#runtime;
    const outputs: Record<string, Transformers.Tensor> = await this.#model.forward({
      input_ids: new Tensor("int64", BigInt64Array.from(tokens.slice(-count), BigInt), [1, count]),
      attention_mask: new Tensor("int64", new BigInt64Array(tokens.length).fill(1n), [1, tokens.length]),
      past_key_values: count < tokens.length ? new DynamicCache(this.#state.cache) : undefined,
      // A graph without this input returns logits for every position.
      num_logits_to_keep: new Tensor("int64", [BigInt(rows)], []),
    });
    this.evaluatedTokens += count;
    this.#moveTo({ tokens, cache: cacheOf(outputs) });
    this.#canTakeBack = Object.keys(this.#state.cache).length > 0 && !this.needsCheckpoints;

    // Graphs pad their rows beyond the vocabulary.
    const { data, dims } = outputs.logits.to("float32");
    const width = dims[dims.length - 1];
    return (fromEnd) => {
      const start = data.length - (fromEnd + 1) * width;
      return start < 0
        ? undefined
        : (data as Float32Array).slice(start, start + Math.min(width, this.#vocabularySize));
    };
  }

  #moveTo(state: State): void {
    releaseCache(this.#state.cache);
    this.#state = state;
  }
}
