import { NotFoundError } from "./errors.ts";
import { RunRecord } from "./run-record.ts";
import type { Step } from "./step.ts";
import type { Store } from "./store.ts";

/** The id of the conversation's turn whose log holds a step or a request: the part before the first slash. */
export function runIdOf(id: string): string {
  return id.split("/")[0];
}

/** Reads steps by id, and caches each run. It does not see later writes, so make one for each task. */
export class RunReader {
  private readonly records = new Map<string, Promise<RunRecord>>();

  /** `current` is the run that this process is writing. It is used in place of the stored copy. */
  constructor(
    readonly store: Store,
    private readonly current?: RunRecord,
  ) {}

  /** The run that holds a step or a request. Throws `NotFoundError`. */
  async recordOf(id: string): Promise<RunRecord> {
    if (this.current?.steps.has(id)) return this.current;
    // A run's id that the caller chose may hold slashes itself.
    const parts = id.split("/");
    for (let count = 1; count <= parts.length; count++) {
      const run = parts.slice(0, count).join("/");
      const reading = this.records.get(run) ?? RunRecord.read(this.store, run);
      this.records.set(run, reading);
      const record = await reading;
      if (record.steps.has(id) || record.approvals.has(id)) return record;
    }
    throw notFound(id);
  }

  async step(id: string): Promise<Step> {
    const step = (await this.recordOf(id)).steps.get(id);
    if (!step) throw notFound(id);
    return step;
  }

  /** A turn and those before it on its branch, newest first. Each is read only when it is reached. */
  async *lineage(id: string | null | undefined): AsyncGenerator<Step> {
    for (let next = id; next; ) {
      const turn = await this.step(next);
      yield turn;
      next = turn.previous;
    }
  }

  /** A plugin's entries on the branch that ends at a turn, oldest first. Reading stops at `last` entries. */
  async entries(id: string | undefined, plugin: string, kind?: string, last = Infinity): Promise<unknown[]> {
    const found: unknown[] = [];
    for await (const turn of this.lineage(id)) {
      for (const entry of [...turn.entries.values()].reverse()) {
        if (entry.plugin === plugin && entry.kind === (kind ?? entry.kind)) found.push(entry.data);
      }
      if (found.length >= last) break;
    }
    return structuredClone(found.slice(0, last).reverse());
  }
}

function notFound(id: string): NotFoundError {
  return new NotFoundError(`There is no turn or call with the id ${JSON.stringify(id)}.`);
}
