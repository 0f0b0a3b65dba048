import type { Store, StoredEvent } from "./store.ts";

/**
 * A store that lasts as long as the object does. It keeps JSON text, so it behaves like one on disk.
 * @example
 * const chat = conversation(assistant, "ana", { store: new MemoryStore() });
 */
export class MemoryStore implements Store {
  readonly #logs = new Map<string, string[]>();

  async append(log: string, position: number, event: StoredEvent): Promise<boolean> {
    const events = this.#logs.get(log) ?? [];
    if (events.length !== position) return false;
    events.push(JSON.stringify(event));
    this.#logs.set(log, events);
    return true;
  }

  async read(log: string, from = 0): Promise<StoredEvent[]> {
    return (this.#logs.get(log) ?? []).slice(from).map((json) => JSON.parse(json));
  }

  async length(log: string): Promise<number> {
    return this.#logs.get(log)?.length ?? 0;
  }

  async list(prefix: string): Promise<string[]> {
    return [...this.#logs.keys()].filter((name) => name.startsWith(prefix));
  }
}
