import { commonPrefixLength } from "./prefill.ts";

/** A copy of a runtime's KV cache, or recurrent state, after some tokens. */
export interface Snapshot {
  readonly tokens: readonly number[];
  /** The main memory that it holds. */
  readonly bytes: number;
  /** Makes it the state of this runtime, or of a sibling. False where it has proved unusable. */
  restore(into: Restorable): Promise<boolean>;
}

/** A runtime whose state can be copied and later restored. */
export interface Restorable {
  readonly tokens: readonly number[];
  /** Undefined where that fails, or would take more than `MAX_SNAPSHOT_BYTES`. */
  snapshot(): Promise<Snapshot | undefined>;
  /** Whether copying a state of `held` tokens takes less time than evaluating `saved` of them. Default: it does. */
  isWorthCopying?(held: number, saved: number): boolean;
}

/**
 * A model's saved states. `PrefixCache` implements it for plain attention, and `CheckpointCache` for the
 * rest.
 */
export interface PromptCache {
  /** Restores the saved state that shares the longest prefix with `tokens`, if that beats the live state. */
  prepareFor(tokens: readonly number[], signal?: AbortSignal): Promise<void>;
  clear(): void;
}

/** For all of a model's snapshots together: 9,000 tokens of Qwen3-1.7B. */
export const MAX_SNAPSHOT_BYTES = 2 ** 30;
const MAX_SNAPSHOTS = 3;

/** Dropped tokens are always worth a snapshot where they outnumber the kept ones, counted within these bounds. */
const LONG_TEXT = { least: 128, most: 512 };

/** Below this many tokens, evaluating them again is faster than copying a state. */
export const MIN_SNAPSHOT_TOKENS = 32;

/**
 * Whether switching from `held` to `next` drops enough tokens to be worth a snapshot. Another request to the
 * same functions usually does not.
 */
export function dropsMuch(held: readonly number[], next: readonly number[]): boolean {
  const shared = commonPrefixLength(held, next);
  return held.length - shared >= Math.max(MIN_SNAPSHOT_TOKENS, shared / 8);
}

interface SharedSnapshots {
  /** The most recently used comes first. */
  recent: Snapshot[];
  stored: readonly Snapshot[];
  /** The tokens of the latest states that were dropped, whether saved or not. */
  dropped: (readonly number[])[];
  /** How many have been dropped since a prompt last returned to one. */
  droppedInVain: number;
  /** The slots, any of which can start from the live state of another. */
  readonly runtimes: Restorable[];
  readonly copying: Map<Restorable, Promise<Snapshot | undefined>>;
}

/**
 * Snapshots the KV cache when a model switches to a different prompt, and keeps the last few. Generators with
 * different functions can then alternate on one model without a new prefill each time.
 */
export class PrefixCache implements PromptCache {
  private readonly shared: SharedSnapshots;

  /** `stored` are snapshots on disk, from earlier runs. A `sibling` is the cache of another slot of the model. */
  constructor(
    private readonly runtime: Restorable,
    stored: readonly Snapshot[] = [],
    sibling?: PrefixCache,
  ) {
    this.shared = sibling
      ? sibling.shared
      : { recent: [], stored, dropped: [], droppedInVain: 0, runtimes: [], copying: new Map() };
    this.shared.runtimes.push(runtime);
  }

  async prepareFor(tokens: readonly number[]): Promise<void> {
    const { runtime } = this;
    const shared = (snapshot: Pick<Snapshot, "tokens">): number =>
      commonPrefixLength(snapshot.tokens, tokens);
    const left = this.isWorthSaving(runtime.tokens, tokens) ? await runtime.snapshot() : undefined;
    if (tokens.length >= shared(runtime) + MIN_SNAPSHOT_TOKENS) await this.restoreClosest(tokens, shared);
    if (left) this.add(left);
  }

  /** Takes over the live state and the snapshots of a cache that is about to be given up. */
  async inherit(old: PrefixCache): Promise<void> {
    const [longest] = old.shared.runtimes.toSorted((a, b) => b.tokens.length - a.tokens.length);
    const live = longest.tokens.length >= MIN_SNAPSHOT_TOKENS ? await longest.snapshot() : undefined;
    this.shared.recent = old.shared.recent;
    if (live) this.add(live);
  }

  clear(): void {
    this.shared.recent = [];
  }

  /**
   * Requests to the same functions drop each other's text and reply. Those are saved only while prompts do
   * return to them, as conversations do, since a snapshot takes as long as several passes.
   */
  private isWorthSaving(held: readonly number[], next: readonly number[]): boolean {
    if (!dropsMuch(held, next)) return false;
    const all = this.shared;
    const kept = commonPrefixLength(held, next);
    if (this.runtime.isWorthCopying?.(held.length, held.length - kept) === false) return false;
    const returns = all.dropped.some((old) => commonPrefixLength(old, next) >= kept + MIN_SNAPSHOT_TOKENS);
    all.droppedInVain = returns ? 0 : all.droppedInVain + 1;
    all.dropped = [held, ...all.dropped].slice(0, MAX_SNAPSHOTS);
    const long = Math.min(Math.max(kept, LONG_TEXT.least), LONG_TEXT.most);
    return all.droppedInVain <= MAX_SNAPSHOTS || held.length - kept >= long;
  }

  private async restoreClosest(
    tokens: readonly number[],
    shared: (snapshot: Pick<Snapshot, "tokens">) => number,
  ): Promise<void> {
    const { runtime } = this;
    const all = this.shared;
    const closestFirst = [...all.recent, ...all.stored, ...all.runtimes].sort(
      (a, b) => shared(b) - shared(a),
    );
    for (const source of closestFirst) {
      if (shared(source) < shared(runtime) + MIN_SNAPSHOT_TOKENS) break;
      if (runtime.isWorthCopying?.(source.tokens.length, shared(source) - shared(runtime)) === false)
        continue;
      const snapshot = "restore" in source ? source : await this.copyOf(source);
      if (!snapshot) continue;
      const isUsable = await snapshot.restore(runtime);
      if (!isUsable) all.stored = all.stored.filter((other) => other !== snapshot);
      if (!isUsable || !dropsMuch(snapshot.tokens, tokens)) {
        all.recent = all.recent.filter((other) => other !== snapshot);
      }
    }
  }

  /** One snapshot serves all the slots that start from a sibling at the same time. */
  private copyOf(sibling: Restorable): Promise<Snapshot | undefined> {
    const { copying } = this.shared;
    const copy = copying.get(sibling) ?? sibling.snapshot().finally(() => copying.delete(sibling));
    copying.set(sibling, copy);
    return copy;
  }

  private add(snapshot: Snapshot): void {
    const distinct = this.shared.recent.filter(({ tokens }) => dropsMuch(tokens, snapshot.tokens));
    let total = 0;
    this.shared.recent = [snapshot, ...distinct].slice(0, MAX_SNAPSHOTS).filter(({ bytes }) => {
      total += bytes;
      return total <= MAX_SNAPSHOT_BYTES;
    });
  }
}
