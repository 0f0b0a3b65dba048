import { setImmediate } from "node:timers/promises";
import type * as LlamaCpp from "node-llama-cpp";
import type { Vocabulary } from "../../constrainer/vocabulary.ts";
import { reasonOf } from "../../core/errors.ts";
import { CheckpointCache, type Checkpointed } from "../cache/checkpoint-cache.ts";
import { advanceTo, commonPrefixLength, prefill, rewindFor } from "../cache/prefill.ts";
import { dropsMuch, PrefixCache, type Snapshot } from "../cache/prefix-cache.ts";
import { ModelRunError } from "../errors.ts";
import type { Prediction, PredictOptions } from "../model.ts";
import { isAllowed, rankLogits } from "../ranking.ts";
import type { Batcher, Lane } from "../scheduler/batcher.ts";
import type { PassTimer } from "../scheduler/pass-timer.ts";
import { MAX_PADDING, MAX_PASS_TOKENS } from "../scheduler/plan-pass.ts";
import { GroupFailedError } from "../scheduler/reopening-group.ts";
import type { Slot } from "../scheduler/scheduler.ts";
import { chooseDraft, type Draft, DraftLogits, NO_DRAFT } from "../speculation.ts";
import { withErrorLog } from "./error-log.ts";
import { LONG_TEXT_TOKENS, type PromptReader, tokensSaved } from "./prompt-reader.ts";
import { readState, writeState } from "./sequence-state.ts";
import type { StateFile, StateFiles } from "./state-files.ts";

type Token = LlamaCpp.Token;
type Input = LlamaCpp.ControlledEvaluateInputItem;
type Output = LlamaCpp.ControlledEvaluateIndexOutput | undefined;
/** Logits by token, best first. */
type Ranking = ReadonlyMap<number, number>;
type Found = [token: number, logit: number][];

/** How many of the best logits are read at a step. The most cost about 1 ms; all 150,000 would cost 70 ms. */
const TOP_K = { least: 256, most: 1024 };

/** Up to this many allowed tokens, biasing them into the top k is cheaper than reading all logits. */
const MAX_BIASED_TOKENS = 5000;

/**
 * The logit bias: wider than any model's range of logits, yet small enough to keep four decimals in float32.
 */
const BIAS = 1000;

/** To write a state and read it again, and the same to restore it. A small one is not worth an estimate. */
const COPIED_BYTES_PER_MS = 400_000;
const SMALL_STATE_BYTES = 2 ** 25;

const CPU_CHUNK_SIZE = 128;

/** Any token will do, since padding is erased unread. */
const FILLER = 0;

/** Each rollback point is a copy of a recurrent model's state: tens of megabytes. */
const MAX_ROLLBACK_POINTS = 8;

/** The states that earlier runs left on disk, and where this run leaves its own. */
export interface DiskCache {
  readonly files: StateFiles;
  /** A state that proves damaged is taken out. */
  readonly found: Set<StateFile>;
}

/** What the slots of one context have in common. */
export interface SlotSetup {
  readonly runtime: typeof LlamaCpp;
  readonly context: LlamaCpp.LlamaContext;
  readonly vocabulary: Vocabulary;
  readonly disk: DiskCache | undefined;
  readonly batcher: Batcher<Input, Output>;
  readonly timer: PassTimer;
  /** Undefined where the context itself reads a prompt fastest. */
  readonly reader: PromptReader | undefined;
  readonly counts: { evaluatedTokens: number };
  /** Set once a pass has failed. The context is then of no more use. */
  hasFailed: boolean;
}

/**
 * One llama.cpp sequence. node-llama-cpp returns logits only from the call that evaluates a token. So the top
 * k are kept, and the last token is evaluated again only when they hold too few allowed tokens.
 */
export class LlamaSlot implements Slot, Lane<Input, Output>, Checkpointed {
  private readonly setup: SlotSetup;
  private readonly sequence: LlamaCpp.LlamaContextSequence;
  private readonly prompts: PrefixCache | CheckpointCache;
  private latest: DraftLogits<Ranking> | undefined;
  private functionPrefix: PredictOptions["functionPrefix"];
  /** The signal of the prediction that is running. */
  private signal: AbortSignal | undefined;
  /** The shortest length, other than 0, to which the state can be rewound. See `#restore`. */
  private minLength = 0;

  /** The slots of a context share the prefix cache of the `first`. */
  constructor(setup: SlotSetup, first?: LlamaSlot) {
    const { context, vocabulary, disk } = setup;
    this.setup = setup;
    this.sequence = context.getSequence({ checkpoints: { max: MAX_ROLLBACK_POINTS, interval: false } });
    const stored = [...(disk?.found ?? [])].map((file) => this.snapshotOf(file));
    const sibling = first === undefined ? undefined : first.prompts;
    this.prompts =
      this.needsRollbackPoints || context.model.fileInsights.swaSize !== undefined
        ? new CheckpointCache(this, vocabulary.endTokens, stored, sibling as CheckpointCache | undefined)
        : new PrefixCache(this, stored, sibling as PrefixCache | undefined);
  }

  async predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    const { count, allowed, margin = Number.POSITIVE_INFINITY, signal } = options;
    const { runtime, context, vocabulary } = this.setup;
    this.functionPrefix = options.functionPrefix ?? this.functionPrefix;
    await this.readLongText(tokens, signal);
    const top =
      this.latest?.after(tokens) ??
      (await this.betweenPasses(signal, () => this.evaluateWithDraft(tokens, options)));
    const found: Found = [];
    let lowest = Number.POSITIVE_INFINITY;
    for (const entry of top) {
      if (isAllowed(allowed, entry[0]) && found.push(entry) === count) return toPrediction(found);
      lowest = entry[1];
    }
    if (found.length > 0 && found[0][1] - lowest > margin) return toPrediction(found);

    const others = this.allowedBeyond(found, allowed);
    if (others.length === 0) return toPrediction(found);
    // The runtime ignores a bias on an end token.
    if (others.length > MAX_BIASED_TOKENS || others.some((token) => context.model.isEogToken(token))) {
      const logits = new Float32Array(vocabulary.size);
      for (const [token, logit] of await this.evaluateAgain(tokens, logits.length, signal))
        logits[token] = logit;
      return rankLogits(logits, count, allowed);
    }
    const bias = runtime.TokenBias.for(context.model).set(others, { logit: BIAS });
    const missing = Math.min(count - found.length, others.length);
    for (const [token, logit] of await this.evaluateAgain(tokens, missing, signal, bias))
      found.push([token, logit - BIAS]);
    return toPrediction(found.sort((a, b) => b[1] - a[1]));
  }

  copyable(prompt: readonly number[]): number {
    return this.prompts instanceof CheckpointCache
      ? this.prompts.restorable(prompt)
      : commonPrefixLength(this.tokens, prompt);
  }

  /** A CPU reads a prompt fastest in chunks whose attention scores fit its cache. */
  get chunkSize(): number {
    return this.setup.context.model.gpuLayers === 0 ? CPU_CHUNK_SIZE : MAX_PASS_TOKENS;
  }

  get canPad(): boolean {
    const room = this.setup.context.contextSize - 1 - this.sequence.nextTokenIndex;
    return !this.needsRollbackPoints && room >= MAX_PADDING;
  }

  async evaluate(inputs: readonly Input[], padding: number): Promise<Output[]> {
    const length = this.sequence.nextTokenIndex + inputs.length;
    const outputs = await this.decode([...inputs, ...Array(padding).fill(FILLER)]);
    this.setup.counts.evaluatedTokens += inputs.length;
    if (padding > 0) await this.rewind(length);
    return inputs.map((_, index) => outputs[index]);
  }

  get tokens(): readonly number[] {
    return this.sequence.contextTokens;
  }

  get needsRollbackPoints(): boolean {
    return this.sequence.needsCheckpoints;
  }

  rewind(length: number): Promise<void> {
    // node-llama-cpp would rewind further if asked, and then attend to a window with tokens missing.
    const kept = length < this.minLength ? 0 : length;
    if (kept === 0) this.minLength = 0;
    // `false` forbids context shifting, which would keep later KV entries computed from another prefix.
    return this.sequence.adaptStateToTokens(this.sequence.contextTokens.slice(0, kept), false);
  }

  append(tokens: readonly number[]): Promise<unknown> {
    return this.setup.batcher.submit(this, tokens as Token[], this.signal);
  }

  addRollbackPoint(): Promise<void> {
    return this.sequence.takeCheckpoint();
  }

  async snapshot(): Promise<Snapshot | undefined> {
    const { tokens } = this;
    const data = await readState(this.sequence);
    return data && LlamaSlot.snapshotIn(this.setup.context.totalSequences, tokens, data);
  }

  /** A copy goes through two files, while all passes wait. On a GPU that can cost more than thousands of tokens. */
  isWorthCopying(held: number, saved: number): boolean {
    const bytes = held * this.tokenBytes;
    return bytes < SMALL_STATE_BYTES || bytes / COPIED_BYTES_PER_MS < this.setup.timer.millisecondsFor(saved);
  }

  /** Starts with the prompts that the slots of an earlier context hold. Only a plain KV cache can be carried over. */
  async inherit(old: LlamaSlot): Promise<void> {
    const [own, theirs] = [this.prompts, old.prompts];
    if (old.setup.hasFailed || !(own instanceof PrefixCache && theirs instanceof PrefixCache)) return;
    await old.setup.batcher.betweenPasses(this, () => own.inherit(theirs));
  }

  clearCache(): void {
    this.prompts.clear();
  }

  /** Saves the state after the functions of the latest prompt, unless a file serves about as well. */
  async saveToDisk(): Promise<void> {
    const { disk } = this.setup;
    if (!disk || !this.functionPrefix) return;
    const prefix = this.tokens.slice(0, commonPrefixLength(this.tokens, this.functionPrefix()));
    const canCrop = this.prompts instanceof PrefixCache;
    const usable = [...disk.found].filter(
      ({ tokens }) => canCrop || commonPrefixLength(tokens, prefix) === tokens.length,
    );
    if (![{ tokens: [] }, ...usable].every(({ tokens }) => dropsMuch(prefix, tokens))) return;

    await this.betweenPasses(undefined, async () => {
      const continued = [...prefix, FILLER];
      await this.rewind(prefix.length);
      // A state that cannot be rewound to there starts from a checkpoint.
      if (this.tokens.length < prefix.length) await this.prompts.prepareFor(continued);
      await rewindFor(this, continued);
      await advanceTo(this, prefix, prefix.length, undefined);
    });
    const data = await readState(this.sequence);
    if (data) await disk.files.save({ tokens: this.tokens, data });
  }

  private get tokenBytes(): number {
    const { memoryUsage, contextSize, totalSequences } = this.setup.context;
    return (memoryUsage.ram + memoryUsage.vram) / (contextSize * totalSequences);
  }

  /** The reader works beside the passes, so other generations go on meanwhile. */
  private async readLongText(tokens: readonly number[], signal: AbortSignal | undefined): Promise<void> {
    const { reader } = this.setup;
    const unread = (end: number): number => end - commonPrefixLength(this.tokens, tokens);
    if (
      !reader?.isFree ||
      !(this.prompts instanceof PrefixCache) ||
      unread(tokens.length) <= LONG_TEXT_TOKENS
    )
      return;
    const end = Math.min(tokens.length - 1, await reader.capacity(this.tokenBytes));
    const held = await this.betweenPasses(signal, async () => {
      await this.prompts.prepareFor(tokens, signal);
      const saved = tokensSaved(end - unread(end), end);
      if (unread(end) < LONG_TEXT_TOKENS || !this.isWorthCopying(end, saved)) return undefined;
      await rewindFor(this, tokens);
      // An empty state would not show whether this model's can be carried over.
      await advanceTo(this, tokens, 1, signal);
      return readState(this.sequence);
    });
    const read = held && (await reader.read(held, tokens.slice(0, end), signal));
    if (read) await this.betweenPasses(undefined, () => this.loadState(read, true));
    signal?.throwIfAborted();
  }

  private decode(inputs: Input[]): Promise<Output[]> {
    if (this.setup.hasFailed) throw new GroupFailedError();
    return withErrorLog((log) =>
      this.sequence.controlledEvaluate(inputs).catch(async (cause) => {
        this.setup.hasFailed = true;
        // The log comes from another thread, and can arrive after the failure.
        await setImmediate();
        throw new ModelRunError(`llama.cpp could not run the model: ${reasonOf(log[0] ?? cause)}`, { cause });
      }),
    );
  }

  /** Static, so that a snapshot does not keep its context's slots alive. */
  private static snapshotIn(sequences: number, tokens: readonly number[], data: Uint8Array): Snapshot {
    const restore = (into: LlamaSlot): Promise<boolean> =>
      into.loadState(data, sequences !== into.setup.context.totalSequences);
    return { tokens, bytes: data.length, restore: (into) => restore(into as LlamaSlot) };
  }

  private async loadState(data: Uint8Array, isForeign = false): Promise<boolean> {
    const isRestored = await writeState(this.sequence, data, isForeign);
    // A saved state omits the KV entries before the sliding window, so it cannot be rewound below this length.
    this.minLength = this.sequence.stateCellsStartIndex > 0 ? this.tokens.length : 0;
    return isRestored;
  }

  private snapshotOf(file: StateFile): Snapshot {
    const restore: Snapshot["restore"] = async (into) => {
      const data = await file.read();
      const isUsable = data !== undefined && (await (into as LlamaSlot).loadState(data));
      if (!isUsable) this.setup.disk?.found.delete(file);
      return isUsable;
    };
    return { tokens: file.tokens, bytes: 0, restore };
  }

  /**
   * Evaluates the tokens, and any draft tokens that are worth their cost, and keeps the top k at each stop.
   */
  private async evaluateWithDraft(
    tokens: readonly number[],
    { count, guesses = [], signal }: PredictOptions,
  ): Promise<Ranking> {
    await this.prompts.prepareFor(tokens, signal);
    const rest = await prefill(this, tokens, signal);
    // No speculation for a recurrent state: dropping a rejected draft would mean evaluating tokens again.
    const costs = this.setup.batcher.draftCosts;
    const draft = this.needsRollbackPoints ? NO_DRAFT : chooseDraft(guesses, rest.length, costs);
    // For the same reason, evaluating again costs a recurrent model more.
    const topK = this.needsRollbackPoints
      ? TOP_K.most
      : Math.min(Math.max(8 * count, TOP_K.least), TOP_K.most);
    const rankingAt = await this.evaluateRest(rest, draft, topK);
    this.latest = new DraftLogits(tokens, draft, rankingAt);
    return this.latest.after(tokens) ?? new Map();
  }

  private evaluateAgain(
    tokens: readonly number[],
    topK: number,
    signal: AbortSignal | undefined,
    bias?: LlamaCpp.TokenBias,
  ): Promise<Ranking> {
    return this.betweenPasses(signal, async () => {
      if (this.needsRollbackPoints) await this.prompts.prepareFor(tokens, signal);
      const rankingAt = await this.evaluateRest(await prefill(this, tokens, signal), NO_DRAFT, topK, bias);
      return rankingAt(0);
    });
  }

  private async evaluateRest(
    rest: readonly number[],
    draft: Draft,
    topK: number,
    tokenBias?: LlamaCpp.TokenBias,
  ): Promise<(stop: number) => Ranking> {
    // These settings leave the logits as they are, and only cut the list.
    const generateNext = { logits: true, options: { temperature: 1, topP: 1, topK, tokenBias } };
    const batch = [...rest, ...draft.tokens] as Token[];
    const last = rest.length - 1;
    const outputs = await this.setup.batcher.submit(
      this,
      batch.map((token, index) => (draft.stops.includes(index - last) ? [token, { generateNext }] : token)),
      this.signal,
    );
    return (stop) => outputs[last + stop]?.next.logits ?? new Map();
  }

  private async betweenPasses<T>(signal: AbortSignal | undefined, task: () => Promise<T>): Promise<T> {
    this.signal = signal;
    const checked = (): Promise<T> =>
      this.setup.hasFailed ? Promise.reject(new GroupFailedError()) : task();
    return this.setup.batcher.betweenPasses(this, checked).finally(() => {
      this.signal = undefined;
    });
  }

  /** The allowed tokens that are not in `found`. Stops as soon as there are too many to bias. */
  private allowedBeyond(found: Found, allowed: Uint32Array | undefined): Token[] {
    const known = new Set(found.map(([token]) => token));
    const others: Token[] = [];
    for (let token = 0; token < this.setup.vocabulary.size && others.length <= MAX_BIASED_TOKENS; token++) {
      if (isAllowed(allowed, token) && !known.has(token)) others.push(token as Token);
    }
    return others;
  }
}

function toPrediction(ranking: Found): Prediction {
  return { tokens: ranking.map(([token]) => token), logits: ranking.map(([, logit]) => logit) };
}
