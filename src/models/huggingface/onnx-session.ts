import type * as Transformers from "@huggingface/transformers";
import pLimit from "p-limit";
import type { Vocabulary } from "../../constrainer/vocabulary.ts";
import { shareEventLoop } from "../../core/event-loop.ts";
import { CheckpointCache, type Checkpointed } from "../cache/checkpoint-cache.ts";
import { prefill } from "../cache/prefill.ts";
import { PrefixCache, type PromptCache, type Snapshot } from "../cache/prefix-cache.ts";
import type { Prediction, PredictOptions } from "../model.ts";
import { rankLogits } from "../ranking.ts";
import type { Session } from "../runtime-model.ts";
import { chooseDraft, DraftLogits, NO_DRAFT, type PassCosts } from "../speculation.ts";
import { FIRST_CHUNK, MAX_CHUNK, nextChunkSize } from "./chunk-size.ts";
import { type GraphInputs, graphInputsOf, positionsOf } from "./graph-inputs.ts";
import { cacheOf, canCrop, copyCache, type KvCache, releaseCache, sizeOf } from "./kv-cache.ts";

interface State {
  readonly tokens: readonly number[];
  readonly cache: KvCache;
}

const EMPTY: State = { tokens: [], cache: {} };

/** Measured on a CPU, where a pass mostly waits for the weights to come from memory. */
const COSTS: PassCosts = { batch: 1, token: 0.04, logits: 0.02 };

/** Gives the logits after the token `fromEnd` places before the last, if the graph returned them. */
type Rows = (fromEnd: number) => Float32Array | undefined;

/** Runs an ONNX graph and holds its KV cache, so several sessions can share one loaded model. */
export class OnnxSession implements Session, Checkpointed {
  evaluatedTokens = 0;
  private readonly runtime: typeof Transformers;
  private readonly model: Transformers.PreTrainedModel;
  private readonly vocabulary: Vocabulary;
  private readonly release: () => Promise<void>;
  private readonly inputs: GraphInputs;
  private readonly queue = pLimit(1);
  private state = EMPTY;
  /** The one rollback point: an earlier `#state`, copied to main memory. */
  private rollbackPoint = EMPTY;
  private prompts: PromptCache;
  private latest: DraftLogits<Float32Array | undefined> | undefined;
  /** False once the graph has shown that it gives only the last position's logits. */
  private returnsAllLogits = true;
  /** Whether the latest KV cache can be cropped, which dropping rejected draft tokens requires. */
  private isCroppable = false;
  private timedChunkSize = FIRST_CHUNK;

  constructor(
    runtime: typeof Transformers,
    model: Transformers.PreTrainedModel,
    vocabulary: Vocabulary,
    release: () => Promise<void>,
  ) {
    this.runtime = runtime;
    this.model = model;
    this.vocabulary = vocabulary;
    this.release = release;
    this.inputs = graphInputsOf(model);
    this.prompts = this.inputs.isRecurrent
      ? new CheckpointCache(this, vocabulary.endTokens)
      : new PrefixCache(this);
  }

  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    return this.queue(async () => {
      options.signal?.throwIfAborted();
      const logits = this.latest?.after(tokens) ?? (await this.evaluateWithDraft(tokens, options));
      return rankLogits(logits, options.count, options.allowed);
    });
  }

  get tokens(): readonly number[] {
    return this.state.tokens;
  }

  get chunkSize(): number {
    const hasBegun = this.tokens.length > 0;
    // A graph that returns no cache would read all the earlier chunks again for each.
    if (hasBegun && !this.hasCache) return Number.POSITIVE_INFINITY;
    if (this.inputs.hasCacheBranch) return hasBegun ? 1 : MAX_CHUNK;
    return this.timedChunkSize;
  }

  get needsRollbackPoints(): boolean {
    return this.prompts instanceof CheckpointCache;
  }

  async rewind(length: number): Promise<void> {
    const { tokens, cache } = this.state;
    if (this.rollbackPoint.tokens.length > length) this.rollbackPoint = EMPTY;
    if (length === 0 || !canCrop(cache, tokens.length)) this.moveTo(this.rollbackPoint);
    else
      this.moveTo({ tokens: tokens.slice(0, length), cache: await copyCache(this.runtime, cache, length) });
  }

  async append(tokens: readonly number[], rows = 1): Promise<Rows> {
    const all = [...this.tokens, ...tokens];
    // A graph that returns no cache must read everything again.
    return this.forward(all, this.hasCache ? tokens.length : all.length, rows);
  }

  async addRollbackPoint(): Promise<void> {
    this.rollbackPoint = await this.copyState();
  }

  async snapshot(): Promise<Snapshot> {
    const state = await this.copyState();
    const restore = async (): Promise<boolean> => {
      this.rollbackPoint = EMPTY;
      this.moveTo(state);
      return true;
    };
    return { tokens: state.tokens, bytes: sizeOf(state.cache), restore };
  }

  dispose(): Promise<void> {
    this.prompts.clear();
    this.moveTo(EMPTY);
    this.rollbackPoint = EMPTY;
    return this.release();
  }

  private get hasCache(): boolean {
    return Object.keys(this.state.cache).length > 0;
  }

  private async copyState(): Promise<State> {
    return { tokens: this.tokens, cache: await copyCache(this.runtime, this.state.cache) };
  }

  /**
   * Evaluates the tokens, and any draft tokens that are worth their cost, and keeps the logits at each stop.
   */
  private async evaluateWithDraft(
    tokens: readonly number[],
    { guesses = [], signal }: PredictOptions,
  ): Promise<Float32Array> {
    if (this.isCroppable || this.needsRollbackPoints) await this.prompts.prepareFor(tokens, signal);
    const rest = await prefill(this, tokens, signal);
    const mayDraft = this.isCroppable && this.returnsAllLogits && !this.inputs.hasCacheBranch;
    const draft = mayDraft ? chooseDraft(guesses, rest.length, COSTS) : NO_DRAFT;
    const rows = await this.append([...rest, ...draft.tokens], draft.tokens.length + 1);
    this.latest = new DraftLogits(tokens, draft, (stop) => rows(draft.tokens.length - stop));
    const logits = this.latest.after(tokens);
    if (logits) return logits;
    this.returnsAllLogits = false;
    return this.evaluateWithDraft(tokens, { count: 1, signal });
  }

  /** Evaluates the last `count` of `tokens`; the cache holds the others. */
  private async forward(tokens: readonly number[], count: number, rows: number): Promise<Rows> {
    const { Tensor, DynamicCache } = this.runtime;
    const began = performance.now();
    const outputs: Record<string, Transformers.Tensor> = await this.model.forward({
      input_ids: new Tensor("int64", BigInt64Array.from(tokens.slice(-count), BigInt), [1, count]),
      attention_mask: new Tensor("int64", new BigInt64Array(tokens.length).fill(1n), [1, tokens.length]),
      position_ids: positionsOf(this.runtime, this.inputs, tokens.length - count, count),
      past_key_values: count < tokens.length ? new DynamicCache(this.state.cache) : undefined,
      // A graph without this input returns logits for every position.
      num_logits_to_keep: new Tensor("int64", [BigInt(rows)], []),
    });
    this.evaluatedTokens += count;
    this.timedChunkSize = nextChunkSize(this.timedChunkSize, count, performance.now() - began);
    const cache = cacheOf(outputs);
    this.moveTo({ tokens, cache });
    // A sliding window is not declared anywhere. It shows only when the graph returns a trimmed cache.
    if (!this.needsRollbackPoints && !canCrop(cache, tokens.length)) {
      this.prompts = new CheckpointCache(this, this.vocabulary.endTokens);
    }
    this.isCroppable = this.hasCache && !this.needsRollbackPoints;
    // On WASM, nothing else lets the event loop turn between two passes.
    await shareEventLoop();

    // A row of logits may be padded beyond the size of the vocabulary.
    const { data, dims } = outputs.logits.to("float32");
    const width = dims[dims.length - 1];
    return (fromEnd) => {
      const start = data.length - (fromEnd + 1) * width;
      return start < 0
        ? undefined
        : (data as Float32Array).slice(start, start + Math.min(width, this.vocabulary.size));
    };
  }

  private moveTo(state: State): void {
    releaseCache(this.state.cache);
    this.state = state;
  }
}
