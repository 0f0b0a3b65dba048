// A failed pass can leave a runtime's context in a state in which every later pass fails too. So it is replaced.

import { reasonOf } from "../../core/errors.ts";
import { ModelRunError } from "../errors.ts";
import type { Prediction, PredictOptions } from "../model.ts";
import type { Slot, SlotGroup } from "./scheduler.ts";

export interface FallibleGroup extends SlotGroup {
  /** Whether one of its passes has failed. */
  readonly hasFailed: boolean;
}

/** Thrown by a slot whose group has failed in a pass that the prediction had no part in. */
export class GroupFailedError extends Error {}

/** A group whose slots outlast a failed pass. Their caches do not, so their prompts are read again. */
export async function reopeningGroup(open: () => Promise<FallibleGroup>): Promise<SlotGroup> {
  let group = await open();
  let reopening: Promise<void> | undefined;
  const running = new Set<Promise<unknown>>();

  async function reopen(): Promise<void> {
    await Promise.allSettled(running);
    // There may be no memory for two.
    await group.dispose();
    group = await open().catch((cause) => {
      throw new ModelRunError(`The model could not start again after a failure: ${reasonOf(cause)}`, {
        cause,
      });
    });
  }

  async function predict(
    index: number,
    tokens: readonly number[],
    options: PredictOptions,
  ): Promise<Prediction> {
    while (group.hasFailed) {
      reopening ??= reopen().finally(() => {
        reopening = undefined;
      });
      await reopening;
    }
    const prediction = group.slots[index].predict(tokens, options);
    running.add(prediction);
    try {
      return await prediction.finally(() => running.delete(prediction));
    } catch (error) {
      if (error instanceof GroupFailedError) return predict(index, tokens, options);
      throw error;
    }
  }

  const slotAt = (index: number): Slot => ({
    get tokens(): readonly number[] {
      return group.hasFailed ? [] : group.slots[index].tokens;
    },
    copyable: (prompt) => (group.hasFailed ? 0 : group.slots[index].copyable(prompt)),
    predict: (tokens, options) => predict(index, tokens, options),
  });
  return { slots: group.slots.map((_, index) => slotAt(index)), dispose: () => group.dispose() };
}
