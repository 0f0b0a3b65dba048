import pLimit from "p-limit";
import { RunTakenOverError } from "./errors.ts";
import { type Holder, RUN_LOG, type RunEvent } from "./events.ts";
import { newHolder, releaseHolder } from "./holder.ts";
import { RunRecord } from "./run-record.ts";
import type { Store } from "./store.ts";
import { toStored } from "./to-stored.ts";

/** Writes one run's log, one event at a time, and keeps its record up to date. */
export class Journal {
  /** The first failure to write. Nothing is written after it, so the log never has a gap. */
  failure: { readonly error: unknown } | undefined;
  private holder: Holder | undefined;
  private readonly oneAtATime = pLimit(1);

  private constructor(
    private readonly store: Store,
    readonly record: RunRecord,
  ) {}

  static async open(store: Store, runId: string): Promise<Journal> {
    return new Journal(store, await RunRecord.read(store, runId));
  }

  get isHolder(): boolean {
    return this.holder !== undefined && this.record.holder?.token === this.holder.token;
  }

  /** Appends an event, after any that other processes have added. */
  async write(event: RunEvent): Promise<void> {
    await this.writeIf(() => event);
  }

  /**
   * Appends the event that `choose` returns, if any, and says whether it did. If another process wrote
   * first, `choose` is called again on the updated record, so no event is based on stale state.
   */
  writeIf(choose: () => RunEvent | undefined): Promise<boolean> {
    return this.oneAtATime(() =>
      this.append(choose).catch((error: unknown) => {
        this.failure ??= { error };
        throw error;
      }),
    );
  }

  /** Gives a task a holder to claim the run with. The holder counts as alive until the task ends. */
  async withHolder<T>(task: (holder: Holder) => Promise<T>): Promise<T> {
    const holder = newHolder();
    this.holder = holder;
    try {
      return await task(holder);
    } finally {
      releaseHolder(holder);
    }
  }

  private async append(choose: () => RunEvent | undefined): Promise<boolean> {
    if (this.failure) throw this.failure.error;
    const { store, record, isHolder } = this;
    for (let event = choose(); event; event = choose()) {
      const stored = toStored({ ...event, at: new Date().toISOString() });
      if (await store.append(RUN_LOG + record.id, record.length, stored)) {
        record.add(stored);
        return true;
      }
      await record.catchUp(store);
      if (isHolder && !this.isHolder) throw new RunTakenOverError(record.id);
    }
    return false;
  }
}
