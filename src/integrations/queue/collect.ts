import { setTimeout } from "node:timers/promises";
import type { Queue } from "bullmq";
import { type BatchResult, type Outcome, resultOf } from "../../batch/results.ts";
import type { RequestRow, Row } from "../../batch/rows.ts";
import { reasonOf } from "../../core/errors.ts";
import { stringifyExactJson } from "../../core/exact-json.ts";
import type { QueueConnection } from "./connection.ts";
import { QueueError } from "./errors.ts";
import { JOB_NAME, type RowMessage, type WorkerReply } from "./messages.ts";

export interface CollectOptions<Identity> {
  /** The prefix of the job ids. A run that reuses a killed run's name finds its rows and results in Redis. */
  readonly name: string;
  /** What a worker needs besides the row. It must be JSON. */
  readonly task: unknown;
  /** Throws to refuse a worker's result, which ends the run. */
  readonly admit: (worker: Identity) => Promise<void>;
  readonly note: (text: string) => void;
  readonly signal: AbortSignal;
}

/** The most rows of one batch in Redis, and so the most workers that it can keep busy. */
export const WINDOW = 256;
/** Workers have the rest of the window to go on with, so this delay costs them nothing. */
const POLL_MS = 25;
const LOOK_FOR_WORKERS_MS = 5000;
const WITHDRAW_WITHIN_MS = 2000;
/** For results that nobody collects. BullMQ drops them as later jobs finish. */
const KEEP = { age: 24 * 60 * 60 };
/** Nothing reads BullMQ's stream of events, which holds a copy of each result. */
const EVENTS_KEPT = 100;

/** Hands rows to workers and yields their results in order. A row leaves Redis once its result is taken. */
export async function* collect<Identity>(
  rows: AsyncIterable<Row>,
  connection: QueueConnection,
  options: CollectOptions<Identity>,
): AsyncGenerator<BatchResult, void, undefined> {
  const submission = new Submission(connection, options);
  const window: Row[] = [];

  async function* takeFirst(): AsyncGenerator<BatchResult> {
    const [row] = window;
    yield resultOf(row, "fault" in row ? row : await submission.outcomeOf(row));
    if ("input" in row) await submission.remove(row);
    window.shift();
  }

  try {
    for await (const row of rows) {
      options.signal.throwIfAborted();
      window.push("fault" in row ? row : await submission.add(row));
      if (window.length === WINDOW) yield* takeFirst();
    }
    while (window.length > 0) yield* takeFirst();
  } finally {
    await submission.close(window);
  }
}

class Submission<Identity> {
  private readonly queue: Queue<RowMessage, WorkerReply<Identity>>;
  private readonly task: string;

  constructor(
    private readonly connection: QueueConnection,
    private readonly options: CollectOptions<Identity>,
  ) {
    this.task = stringifyExactJson(options.task);
    this.queue = new connection.bullmq.Queue(connection.queueName, {
      connection: connection.client,
      defaultJobOptions: { removeOnComplete: KEEP, removeOnFail: KEEP },
      streams: { events: { maxLen: EVENTS_KEPT } },
    });
    // A lasting error is reported by the command that times out on it.
    this.queue.on("error", () => {});
  }

  /** BullMQ ignores a job whose id it has. Returns the row, or its fault if it cannot be sent. */
  async add(row: RequestRow): Promise<Row> {
    let input: string;
    try {
      input = stringifyExactJson(row.input);
    } catch (error) {
      return { id: row.id, line: row.line, unit: row.unit, fault: reasonOf(error) };
    }
    await this.waitFor(this.queue.add(JOB_NAME, { task: this.task, input }, { jobId: this.idOf(row) }));
    return row;
  }

  /** Polls, because an event can be missed, and a job vanishes if Redis restarts empty. */
  async outcomeOf(row: RequestRow): Promise<Outcome> {
    const { signal, note } = this.options;
    for (let nextLook = performance.now() + LOOK_FOR_WORKERS_MS; ; ) {
      const job = await this.waitFor(this.queue.getJob(this.idOf(row)));
      if (job?.returnvalue) return this.accept(job.returnvalue);
      // Workers never fail a job. BullMQ does, when one worker after another has died on it.
      if (job?.finishedOn) return { fault: `Every worker that took this row stopped: ${job.failedReason}.` };
      if (!job) await this.add(row);
      if (performance.now() > nextLook) {
        // Some hosts forbid the command that lists clients.
        const workers = await this.waitFor(this.queue.getWorkersCount().catch(() => undefined));
        if (workers === 0)
          note(`Waiting for a worker on ${this.connection.address}. Start one with: surecall worker`);
        nextLook = performance.now() + LOOK_FOR_WORKERS_MS * (workers === 0 ? 12 : 1);
      }
      await setTimeout(POLL_MS, undefined, { signal });
    }
  }

  async remove(row: Row): Promise<void> {
    await this.waitFor(this.queue.remove(this.idOf(row)));
  }

  /** Takes back the rows that are left, as far as Redis can still be reached. */
  async close(left: readonly Row[]): Promise<void> {
    const closed = this.withdraw(left).finally(() => this.queue.close());
    await this.connection.waitFor(closed, { within: WITHDRAW_WITHIN_MS }).catch(() => {});
  }

  private async withdraw(left: readonly Row[]): Promise<void> {
    // A run that was killed between writing a result and removing it left that one behind.
    const finished = await this.queue.getRanges(["completed", "failed"]);
    const own = finished.filter((id) => id.startsWith(this.options.name));
    await Promise.all([...own, ...left.map((row) => this.idOf(row))].map((id) => this.queue.remove(id)));
  }

  private async accept(reply: WorkerReply<Identity>): Promise<Outcome> {
    if ("refusal" in reply) throw new QueueError(`A worker cannot do this job: ${reply.refusal}`);
    await this.options.admit(reply.worker);
    return reply;
  }

  private waitFor<T>(request: Promise<T>): Promise<T> {
    return this.connection.waitFor(request, { signal: this.options.signal });
  }

  /** With the version in it, a row that another version left in Redis is sent anew. */
  private idOf({ line }: Row): string {
    return `${this.options.name}-${JOB_NAME}-${line}`;
  }
}
