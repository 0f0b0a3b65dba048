// The one queue of a model with several sequences. It gives each generation a slot: a runtime's sequence with
// its KV cache. `Batcher` then joins the slots' tokens into passes.

import { reasonOf } from "../../core/errors.ts";
import { commonPrefixLength } from "../cache/prefill.ts";
import { MIN_SNAPSHOT_TOKENS } from "../cache/prefix-cache.ts";
import type { Prediction, PredictOptions, Sequence } from "../model.ts";

export interface Slot {
  /** The tokens in its KV cache. */
  readonly tokens: readonly number[];
  /** How many of the prompt's first tokens another slot could copy now, in place of reading them. */
  copyable(prompt: readonly number[]): number;
  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction>;
}

/** Slots that share passes and a prefix cache. Their number is fixed, and each reserves a whole context. */
export interface SlotGroup {
  readonly slots: readonly Slot[];
  dispose(): Promise<void>;
}

/** Opens a group. It calls `afterPass` whenever its slots have advanced. */
export type OpenGroup = (size: number, afterPass: () => void) => Promise<SlotGroup>;

interface OpenSequence {
  slot?: Slot;
  /** Settles after its latest prediction. A slot serves one at a time, and is given up only after the last. */
  idle: Promise<unknown>;
}

interface Waiter {
  readonly prompt: readonly number[];
  admit(slot: Slot): void;
}

/** A larger group is a new context, so growth comes in few, large steps. */
const GROWTH = 4;

/** Even where sharing passes gains nothing, nobody waits for more than this many passes or tokens of another's. */
const LONGEST_TURN = { passes: 64, promptTokens: 512 };

/** After so long without a generation, the memory for more slots is given back. */
const SHRINK_AFTER_MS = 60_000;

/** After a failure, growth is tried again this much later, since other programs give memory back. */
const GROWTH_PAUSE_MS = 60_000;

export class Scheduler {
  private readonly waiting = new Set<Waiter>();
  /** The slots in use, with the prompt that each is still reading. */
  private readonly busy = new Map<Slot, readonly number[]>();
  private readonly sequences = new Map<Sequence, OpenSequence>();
  /** Smaller groups that are disposed of as soon as their generations end. */
  private readonly outgrown = new Set<SlotGroup>();
  private disposals: Promise<unknown> = Promise.resolve();
  private group: SlotGroup | undefined;
  private growth: Promise<void> | undefined;
  private mayGrowAt = 0;
  private isAdmissionDue = false;
  private isDisposed = false;
  private passesInTurn = 0;
  private firstSize: number | undefined;
  private shrinking: ReturnType<typeof setTimeout> | undefined;
  /** The most slots. Memory for more than the first is taken only once generations wait for it. */
  limit = 1;

  constructor(
    private readonly openGroup: OpenGroup,
    private readonly warn: (message: string) => void,
    private readonly sharingPays: () => boolean = () => true,
  ) {}

  async open(size: number): Promise<void> {
    const group = await this.openGroup(size, () => {
      this.passesInTurn++;
      this.admit();
    });
    this.firstSize ??= size;
    if (this.group) this.outgrown.add(this.group);
    this.group = group;
    this.disposeOutgrown();
  }

  openSequence(): Sequence {
    const sequence = { close: () => this.close(sequence) };
    this.sequences.set(sequence, { idle: Promise.resolve() });
    return sequence;
  }

  /** Without an open sequence of this scheduler, a prediction holds a slot only while it runs. */
  predict(tokens: readonly number[], options: PredictOptions): Promise<Prediction> {
    const open = options.sequence && this.sequences.get(options.sequence);
    if (!open) {
      const sequence = this.openSequence();
      return this.predict(tokens, { ...options, sequence }).finally(sequence.close);
    }
    const prediction = open.idle.then(() => this.predictOn(open, tokens, options));
    open.idle = prediction.catch(() => undefined);
    return prediction;
  }

  closeSequences(): void {
    for (const sequence of this.sequences.keys()) sequence.close();
  }

  /** No prediction may be running. */
  async dispose(): Promise<void> {
    this.isDisposed = true;
    clearTimeout(this.shrinking);
    await this.growth;
    this.busy.clear();
    this.disposeOutgrown();
    // A group may still be writing its state to disk, and must not lose the model under it.
    await this.disposals;
    await this.group?.dispose();
  }

  private async predictOn(
    open: OpenSequence,
    tokens: readonly number[],
    options: PredictOptions,
  ): Promise<Prediction> {
    open.slot ??= await this.acquire(tokens, options.signal);
    try {
      return await open.slot.predict(tokens, options);
    } finally {
      this.busy.set(open.slot, []);
      this.admitSoon();
    }
  }

  private acquire(prompt: readonly number[], signal: AbortSignal | undefined): Promise<Slot> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const leave = (): void => {
        this.waiting.delete(waiter);
        reject(signal?.reason);
      };
      const admit = (slot: Slot): void => {
        signal?.removeEventListener("abort", leave);
        resolve(slot);
      };
      const waiter = { prompt, admit };
      signal?.addEventListener("abort", leave, { once: true });
      this.waiting.add(waiter);
      this.admitSoon();
    });
  }

  private close(sequence: Sequence): void {
    const open = this.sequences.get(sequence);
    this.sequences.delete(sequence);
    void open?.idle.then(() => {
      if (open.slot) this.busy.delete(open.slot);
      this.disposeOutgrown();
      this.admitSoon();
      this.shrinkLater();
    });
  }

  private shrinkLater(): void {
    const { firstSize = 1 } = this;
    clearTimeout(this.shrinking);
    if (this.isDisposed || Number(this.group?.slots.length) <= firstSize) return;
    this.shrinking = setTimeout(() => {
      if (this.sequences.size > 0 || this.growth) return;
      // If this fails, the larger group goes on serving.
      this.growth = this.open(firstSize)
        .catch(() => undefined)
        .then(() => {
          this.growth = undefined;
          this.admit();
        });
    }, SHRINK_AFTER_MS).unref();
  }

  /** Not at once, so that generations which start together are counted together. */
  private admitSoon(): void {
    if (this.isAdmissionDue || this.waiting.size === 0) return;
    this.isAdmissionDue = true;
    setImmediate(() => {
      this.isAdmissionDue = false;
      this.admit();
    });
  }

  private admit(): void {
    if (this.waiting.size === 0 || this.growth) return;
    const slots = this.group?.slots ?? [];
    const demand = this.waiting.size + this.busy.size;
    const mayGrow = demand > slots.length && slots.length < this.limit && Date.now() >= this.mayGrowAt;
    if (mayGrow && (this.sharingPays() || this.isTurnTooLong())) {
      this.growth = this.grow(slots.length, demand);
      return;
    }
    for (const waiter of this.waiting) {
      if (slots.every((slot) => this.busy.has(slot))) return;
      const slot = this.slotFor(waiter.prompt, slots);
      if (!slot) continue;
      this.waiting.delete(waiter);
      this.busy.set(slot, waiter.prompt);
      this.passesInTurn = 0;
      waiter.admit(slot);
    }
  }

  /** What a waiter shares of another's prompt, it would have to wait for in any case. */
  private isTurnTooLong(): boolean {
    const [{ prompt: next }] = this.waiting;
    const unread = ([slot, prompt]: [Slot, readonly number[]]): number =>
      prompt.length - Math.max(commonPrefixLength(slot.tokens, prompt), commonPrefixLength(next, prompt));
    if (this.busy.size === 0) return false;
    return (
      this.passesInTurn > LONGEST_TURN.passes ||
      [...this.busy].every((each) => unread(each) > LONGEST_TURN.promptTokens)
    );
  }

  /** Undefined while another slot is reading a prefix of the prompt, which can soon be copied. */
  private slotFor(prompt: readonly number[], slots: readonly Slot[]): Slot | undefined {
    const cached = slots.map((slot) => commonPrefixLength(slot.tokens, prompt));
    const coming = slots.map((slot) => commonPrefixLength(this.busy.get(slot) ?? [], prompt));
    const best = Math.max(...cached.filter((_, index) => !this.busy.has(slots[index])));
    const atHand = Math.max(best, ...slots.map((slot) => slot.copyable(prompt)));
    if (Math.max(...coming) >= atHand + MIN_SNAPSHOT_TOKENS) return undefined;
    // The first that is about as good, since adjacent slots make the cheapest passes.
    return slots.find((slot, index) => !this.busy.has(slot) && cached[index] > best - MIN_SNAPSHOT_TOKENS);
  }

  private async grow(size: number, demand: number): Promise<void> {
    let larger = GROWTH;
    while (larger < demand) larger *= GROWTH;
    const wanted = Math.min(larger, this.limit);
    let failure: unknown;
    for (let tried = wanted; tried > size; tried = Math.floor(tried / 2)) {
      try {
        await this.open(tried);
        break;
      } catch (error) {
        failure ??= error;
        this.mayGrowAt = Date.now() + GROWTH_PAUSE_MS;
      }
    }
    this.growth = undefined;
    this.admit();
    if (failure === undefined) return;
    const count = this.group?.slots.length;
    this.warn(`For now the model runs ${count} at a time, since ${wanted} did not fit: ${reasonOf(failure)}`);
  }

  private disposeOutgrown(): void {
    for (const group of this.outgrown) {
      if (group.slots.some((slot) => this.busy.has(slot))) continue;
      this.outgrown.delete(group);
      // What a failure leaves is freed with the model.
      this.disposals = Promise.allSettled([this.disposals, group.dispose()]);
    }
  }
}
