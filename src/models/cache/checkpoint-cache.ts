import { advanceTo, commonPrefixLength, type KvSequence, rewindFor } from "./prefill.ts";
import {
  dropsMuch,
  MAX_SNAPSHOT_BYTES,
  MIN_SNAPSHOT_TOKENS,
  type PromptCache,
  type Restorable,
  type Snapshot,
} from "./prefix-cache.ts";

/**
 * A runtime whose snapshots cannot be cropped to a prefix: the model is recurrent or has a sliding window.
 */
export interface Checkpointed extends KvSequence, Restorable {
  /**
   * True where the live state can be rewound only to a rollback point. False for a sliding-window model that
   * keeps its full KV cache, which can be rewound to any length.
   */
  readonly needsRollbackPoints: boolean;
  /**
   * Lets `rewind` return to the current length. Cheaper than a snapshot, but only the latest few are kept.
   */
  addRollbackPoint(): Promise<void>;
}

/** A prefix length at which a later prompt is likely to diverge from this one. */
interface BranchPoint {
  readonly length: number;
  /** Whether many requests share this prefix, as they do the function list. Unshared ones never evict it. */
  readonly isShared: boolean;
}

interface Checkpoint {
  readonly snapshot: Snapshot;
  readonly isShared: boolean;
}

/** The limit for shared checkpoints, and separately for unshared ones. */
const MAX_CHECKPOINTS = 4;

/** Where no end token marks the start of the user's request, it is assumed to be this many tokens long. */
const REQUEST_LENGTH = 128;

/**
 * Where no end token marks the start of the assistant's header, it is assumed to be this many tokens long.
 */
const OPENING_LENGTH = 16;

/** Token healing replaces at most this many tokens at the end of a prompt. */
const MAX_HEALED_TOKENS = 4;

/**
 * The prefix cache for models whose state cannot be cropped. A snapshot then serves only a prompt that begins
 * with all its tokens. So snapshots are taken where prompts are likely to diverge: after the function list,
 * after the user's request, and wherever two prompts have diverged before.
 */
export class CheckpointCache implements PromptCache {
  private readonly all: {
    /** Among the shared ones, and among the others, the most recently used comes first. */
    recent: Checkpoint[];
    /** Snapshots on disk, from earlier runs. */
    stored: Checkpoint[];
    slots: number;
  };

  /** A `sibling` is the cache of another slot of the model. The two then share their checkpoints. */
  constructor(
    private readonly runtime: Checkpointed,
    private readonly endTokens: readonly number[],
    stored: readonly Snapshot[] = [],
    sibling?: CheckpointCache,
  ) {
    this.all = sibling
      ? sibling.all
      : { recent: [], stored: stored.map((snapshot) => ({ snapshot, isShared: true })), slots: 0 };
    this.all.slots++;
  }

  /** The length of the longest checkpoint that `tokens` begin with. */
  restorable(tokens: readonly number[]): number {
    return this.prefixesOf(tokens)[0]?.snapshot.tokens.length ?? 0;
  }

  async prepareFor(tokens: readonly number[], signal?: AbortSignal): Promise<void> {
    const { runtime } = this;
    const held = runtime.tokens;
    const shared = commonPrefixLength(held, tokens);
    const divergence = Math.max(
      shared,
      ...this.all.recent.map(({ snapshot }) => commonPrefixLength(snapshot.tokens, tokens)),
    );
    if (this.restorable(tokens) >= shared + MIN_SNAPSHOT_TOKENS) await this.snapshotBeforeDropping(0);
    else if (dropsMuch(held, tokens)) await this.snapshotBeforeDropping(shared);
    await rewindFor(runtime, tokens);
    await this.restoreFor(tokens);

    const start = runtime.tokens.length;
    const last = tokens.length - 1;
    const isReevaluation = shared > last;
    const points = isReevaluation ? [] : this.pointsOnTheWay(tokens);
    if (divergence < last && divergence >= start + MIN_SNAPSHOT_TOKENS)
      points.push({ length: divergence, isShared: true });
    const due = this.worthKeeping(
      tokens,
      points.filter(({ length }) => length > start),
    );
    for (const { length, isShared } of due) {
      await advanceTo(runtime, tokens, length, signal);
      await this.keep(isShared);
    }

    // A decode step adds no rollback point: few steps are evaluated twice, and each copies megabytes.
    const isDecodeStep = start > 0 && start === held.length && start === shared && due.length === 0;
    if (!runtime.needsRollbackPoints || isDecodeStep) return;
    await advanceTo(runtime, tokens, isReevaluation ? last : last - MAX_HEALED_TOKENS, signal);
    await runtime.addRollbackPoint();
  }

  clear(): void {
    this.all.recent = [];
  }

  /**
   * Where the state can be rewound freely, snapshots are put off until everything past `keptLength` is about
   * to be dropped. This rewinds to each branch point there and takes them.
   */
  private async snapshotBeforeDropping(keptLength: number): Promise<void> {
    const { runtime } = this;
    if (runtime.needsRollbackPoints) return;
    const { tokens } = runtime;
    const lost = this.branchPointsIn(tokens).filter(({ length }) => length > keptLength);
    for (const { length, isShared } of this.worthKeeping(tokens, lost).reverse()) {
      await runtime.rewind(length);
      if (runtime.tokens.length === length) await this.keep(isShared);
    }
  }

  private async restoreFor(tokens: readonly number[]): Promise<void> {
    const { runtime } = this;
    for (const checkpoint of this.prefixesOf(tokens.slice(0, -1))) {
      if (checkpoint.snapshot.tokens.length < runtime.tokens.length + MIN_SNAPSHOT_TOKENS) return;
      const isUsable = await checkpoint.snapshot.restore(runtime);
      const isInMemory = this.all.recent.includes(checkpoint);
      this.all.recent = this.all.recent.filter((other) => other !== checkpoint);
      if (!isUsable) this.all.stored = this.all.stored.filter((other) => other !== checkpoint);
      else if (isInMemory) this.all.recent.unshift(checkpoint);
    }
  }

  /** The checkpoints that `tokens` begin with, longest first. */
  private prefixesOf(tokens: readonly number[]): Checkpoint[] {
    return [...this.all.recent, ...this.all.stored]
      .filter(({ snapshot }) => commonPrefixLength(snapshot.tokens, tokens) === snapshot.tokens.length)
      .sort((a, b) => b.snapshot.tokens.length - a.snapshot.tokens.length);
  }

  /** The positions at which messages end, leaving out those too near the start to be worth a snapshot. */
  private messageEnds(tokens: readonly number[]): number[] {
    const ends: number[] = [];
    for (let length = MIN_SNAPSHOT_TOKENS; length < tokens.length; length++) {
      if (this.endTokens.includes(tokens[length - 1])) ends.push(length);
    }
    return ends;
  }

  /** The branch points whose snapshots cannot be put off. Other slots need those before the request at once. */
  private pointsOnTheWay(tokens: readonly number[]): BranchPoint[] {
    if (this.runtime.needsRollbackPoints) return this.branchPointsIn(tokens);
    return this.all.slots > 1 ? this.branchPointsIn(tokens).slice(0, -1) : [];
  }

  /** The end of the request comes last. */
  private branchPointsIn(tokens: readonly number[]): BranchPoint[] {
    const ends = this.messageEnds(tokens);
    const request = { length: ends.at(-1) ?? tokens.length - OPENING_LENGTH, isShared: false };
    // With a single message, nothing shows where the functions end and the request begins.
    if (ends.length < 2) return [{ length: tokens.length - REQUEST_LENGTH, isShared: false }, request];
    // The function list is in the first message or, after few-shot examples, in the message before the
    // request. In a conversation that continues an earlier request, that message is only a reply.
    const continuesRequest = this.prefixesOf(tokens).some(({ isShared }) => !isShared);
    const functions = continuesRequest ? [ends[0]] : [ends[0], ends[ends.length - 2]];
    return [...functions.map((length) => ({ length, isShared: true })), request];
  }

  /**
   * The branch points that lie at least `MIN_SNAPSHOT_TOKENS` past the previous checkpoint or point, in
   * order.
   */
  private worthKeeping(tokens: readonly number[], points: readonly BranchPoint[]): BranchPoint[] {
    const known = this.prefixesOf(tokens).map(({ snapshot }) => snapshot.tokens.length);
    const due: BranchPoint[] = [];
    for (const point of points.toSorted((a, b) => a.length - b.length)) {
      const before = Math.max(due.at(-1)?.length ?? 0, known.find((length) => length <= point.length) ?? 0);
      if (point.length >= before + MIN_SNAPSHOT_TOKENS) due.push(point);
    }
    return due;
  }

  private async keep(isShared: boolean): Promise<void> {
    const snapshot = await this.runtime.snapshot();
    if (!snapshot) return this.runtime.addRollbackPoint();
    const all = [{ snapshot, isShared }, ...this.all.recent];
    const latest = (shared: boolean): Checkpoint[] =>
      all.filter((checkpoint) => checkpoint.isShared === shared).slice(0, MAX_CHECKPOINTS);
    let room = MAX_SNAPSHOT_BYTES;
    this.all.recent = [...latest(true), ...latest(false)].filter(({ snapshot: { bytes } }) => {
      room -= bytes;
      return room >= 0;
    });
  }
}
