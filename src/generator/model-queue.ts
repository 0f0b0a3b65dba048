import { Vocabulary } from "../constrainer/vocabulary.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import type { Model } from "../models/model.ts";

const lastInLine = new WeakMap<Model, Promise<unknown>>();

/**
 * Runs one task at a time on a model, whichever generator asks. A model caches one sequence, so
 * interleaved generations would each make it read their whole prompt again at every token.
 */
export function withModel<T>(
  model: Model,
  signal: AbortSignal | undefined,
  task: () => Promise<T>,
): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const leaveLine = (): void => reject(signal?.reason);
    signal?.addEventListener("abort", leaveLine, { once: true });
    const run = (): Promise<T> => {
      // From here the task watches the signal, so the model is idle by the time an abort is seen.
      signal?.removeEventListener("abort", leaveLine);
      signal?.throwIfAborted();
      return task();
    };
    const before = lastInLine.get(model) ?? Promise.resolve();
    lastInLine.set(model, before.then(run).then(resolve, reject));
  });
}

export function checkModel(model: Model): void {
  const members = {
    "a predict() method": typeof model?.predict === "function",
    "a tokenize() method": typeof model?.tokenize === "function",
    "a vocabulary that is a Vocabulary": model?.vocabulary instanceof Vocabulary,
    "a contextSize above 0": model?.contextSize > 0,
  };
  const [missing] = Object.entries(members).find(([, isPresent]) => !isPresent) ?? [];
  if (missing === undefined) return;
  throw new InvalidArgumentError(
    `Expected a loaded model, such as \`await LlamaModel.load(source)\`. A Model needs ${missing}.`,
  );
}
