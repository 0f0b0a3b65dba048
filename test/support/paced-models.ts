import { setImmediate as nextTurn } from "node:timers/promises";
import type { Model } from "../../src/models/model.ts";
import { scriptedModel } from "../../src/testing/index.ts";

/** A scripted model that can be held in the middle of a reply, and that shows what it was asked to do. */
export function heldModel(script: Parameters<typeof scriptedModel>[0], freePasses = 0) {
  const inner = scriptedModel(script);
  let held = true;
  let resume = () => {};
  const open = () => {
    held = false;
    resume();
  };
  const state = { passes: 0, signal: undefined as AbortSignal | undefined, open };
  const model: Model = {
    ...inner,
    async predict(tokens, options) {
      const { signal } = options;
      if (++state.passes > freePasses && held) {
        state.signal = signal;
        await new Promise<void>((resolve) => {
          resume = resolve;
          signal?.addEventListener("abort", () => resolve());
        });
        signal?.throwIfAborted();
      }
      return inner.predict(tokens, options);
    },
  };
  /** `state.signal` is set once a generation is being held. */
  return { model, state };
}

/** Gives way to I/O at every pass, as a real runtime does. */
export function yielding(model: Model): Model {
  return { ...model, predict: (tokens, options) => nextTurn().then(() => model.predict(tokens, options)) };
}
