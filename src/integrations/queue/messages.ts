import type { Outcome } from "../../batch/results.ts";

/** The name of every job. It changes with the messages below, so that different versions refuse each other. */
export const JOB_NAME = "row-v2";

/**
 * Each row carries its whole task, so Redis holds nothing that could expire or be missing. Both members
 * are JSON text, because BullMQ's own JSON would round long integers.
 */
export interface RowMessage {
  readonly task: string;
  readonly input: string;
}

/** A `refusal` means that the worker can answer no row of this task. */
export type WorkerReply<Identity> = { readonly worker: Identity } & (Outcome | { readonly refusal: string });
