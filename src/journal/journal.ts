import { RunTakenOverError } from "./errors.ts";
import { type Holder, RUN_LOG, type RunEvent } from "./events.ts";
import { newHolder, retire } from "./holder.ts";
import { RunRecord } from "./run-record.ts";
import type { Store } from "./store.ts";

/** Writes one run's log, one event at a time, and keeps its record up to date. */
export class Journal {
  /** The first failure to write. Nothing is written after it, so the log never has a gap. */
  fault: { readonly error: unknown } | undefined;
  #holder: Holder | undefined;
  #lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly store: Store,
    readonly record: RunRecord,
  ) {}

  static async open(store: Store, runId: string): Promise<Journal> {
    return new Journal(store, await RunRecord.read(store, runId));
  }

  get isHolder(): boolean {
    return this.#holder !== undefined && this.record.holder?.token === this.#holder.token;
  }

  /** Appends an event, after whatever others have added meanwhile. */
  async write(event: RunEvent): Promise<void> {
    await this.decide(() => event);
  }

  /**
   * Appends the event that `choose` makes of the record, if any. Where someone else wrote first, it
   * is asked again with their events, so a decision is never written on a stale record.
   */
  decide(choose: () => RunEvent | undefined): Promise<boolean> {
    const write = this.#lastWrite.then(() => this.#append(choose));
    this.#lastWrite = write.catch((error: unknown) => {
      this.fault ??= { error };
    });
    return write;
  }

  /** Runs a task that may claim the run with the holder that it is given. */
  async holding<T>(task: (holder: Holder) => Promise<T>): Promise<T> {
    const holder = newHolder();
    this.#holder = holder;
    try {
      return await task(holder);
    } finally {
      retire(holder);
    }
  }

  async #append(choose: () => RunEvent | undefined): Promise<boolean> {
    if (this.fault) throw this.fault.error;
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

/** A value as it will read back. A bigint becomes its digits, and a cycle is cut. */
export function toStored<T>(value: T): T {
  const ancestors: unknown[] = [];
  const json = JSON.stringify(value, function (this: unknown, _key, member: unknown) {
    if (typeof member === "bigint") return String(member);
    if (typeof member !== "object" || member === null) return member;
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(member)) return "[circular]";
    ancestors.push(member);
    return member;
  });
  return json === undefined ? (undefined as T) : JSON.parse(json);
}
