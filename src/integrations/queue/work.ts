import { setMaxListeners } from "node:events";
import type { Job } from "bullmq";
import type { Outcome } from "../../batch/results.ts";
import { SurecallError } from "../../core/errors.ts";
import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { Input } from "../../core/messages.ts";
import { ModelDisposedError, ModelLoadError, ModelRunError } from "../../models/errors.ts";
import type { QueueConnection } from "./connection.ts";
import { JOB_NAME, type RowMessage, type WorkerReply } from "./messages.ts";

/** The signal aborts when the worker stops, for whatever reason. */
type Answer = (input: Input, signal: AbortSignal) => Promise<Outcome>;

export interface WorkOptions<Task, Identity> {
  /** Goes back with every result. */
  readonly identity: Identity;
  /** Called when a row's task is not that of the row before. */
  readonly prepare: (task: Task) => Answer;
  /** How many rows are answered at once. Default: 1. */
  readonly concurrency?: number | undefined;
  readonly note: (text: string) => void;
  readonly signal: AbortSignal;
}

/** A dead worker's row goes to another worker at the first stall check after its lock expires. */
const STALLS = { lockDuration: 15_000, lockRenewTime: 5000, stalledInterval: 5000, maxStalledCount: 3 };
const CLOSE_WITHIN_MS = 5000;
const REPEAT_WARNING_MS = 60_000;

/**
 * Answers rows until the signal aborts, or throws when this worker's model fails.
 * Either way, the rows in hand go back to the queue.
 */
export async function work<Task, Identity>(
  connection: QueueConnection,
  { identity, prepare, concurrency = 1, note, signal }: WorkOptions<Task, Identity>,
): Promise<void> {
  signal.throwIfAborted();
  const { Worker, WaitingError } = connection.bullmq;
  let current: { task: string; answer: Answer } | undefined;
  let stop = (_failure?: { error: unknown }): void => {};
  const stopped = new Promise<{ error: unknown } | undefined>((resolve) => {
    stop = resolve;
  });
  const rowsInHand = new AbortController();
  setMaxListeners(0, rowsInHand.signal);

  async function handle(job: Job<RowMessage>, token?: string): Promise<WorkerReply<Identity>> {
    if (job.name !== JOB_NAME) return { worker: identity, refusal: "It runs another version of surecall." };
    try {
      const { task, input } = job.data;
      if (current?.task !== task) current = { task, answer: prepare(parseExactJson(task) as Task) };
      const outcome = await current.answer(parseExactJson(input) as Input, rowsInHand.signal);
      return { worker: identity, ...sendable(outcome) };
    } catch (error) {
      const isStopping = signal.aborted || rowsInHand.signal.aborted;
      if (!isStopping && isFaultOfTask(error)) return { worker: identity, refusal: error.message };
      // Closing comes first, or this worker would take the row again.
      void worker.close();
      stop(signal.aborted ? undefined : { error });
      await job.moveToWait(token);
      throw new WaitingError();
    }
  }

  const worker = new Worker(connection.queueName, handle, {
    connection: connection.client,
    concurrency,
    runRetryDelay: 1000,
    ...STALLS,
  });
  let quietUntil = 0;
  worker.on("error", (error) => {
    if (performance.now() < quietUntil) return;
    quietUntil = performance.now() + REPEAT_WARNING_MS;
    note(`warning: ${connection.describe(error)}`);
  });
  signal.addEventListener("abort", () => stop(), { once: true });

  const failure = await stopped;
  rowsInHand.abort();
  await connection.waitFor(worker.close(), { within: CLOSE_WITHIN_MS }).catch(() => {});
  if (failure) throw failure.error;
}

function isFaultOfTask(error: unknown): error is SurecallError {
  return (
    error instanceof SurecallError &&
    !(
      error instanceof ModelLoadError ||
      error instanceof ModelRunError ||
      error instanceof ModelDisposedError
    )
  );
}

/** BullMQ cannot write a bigint. `argumentsJson` has its digits. */
function sendable(outcome: Outcome): Outcome {
  return JSON.parse(stringifyExactJson(outcome));
}
