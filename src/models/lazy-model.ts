import { checkOptions, isObject, type Rule } from "../core/option-rules.ts";
import { checkModel } from "./check-model.ts";
import { loadSharedModel } from "./load-model.ts";
import type { Model } from "./model.ts";

export const MODEL: Rule = [
  "a loaded model or its source",
  (value) => (isObject(value) ? "predict" in value : typeof value === "string" && value !== ""),
];

/** A model whose id is known at once, and whose source is loaded on first use. */
export interface LazyModel {
  readonly id: string;
  /** An abort ends the wait, and leaves the download running for the next caller. */
  load(signal: AbortSignal | undefined): Promise<Model>;
}

export function lazyModel(model: Model | string): LazyModel {
  if (typeof model === "string") checkOptions({ model }, { model: MODEL });
  else checkModel(model);
  return {
    id: typeof model === "string" ? model : (model.name ?? "local"),
    load: (signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted();
        const leave = (): void => reject(signal?.reason);
        signal?.addEventListener("abort", leave);
        Promise.resolve(typeof model === "string" ? loadSharedModel(model) : model)
          .then(resolve, reject)
          .finally(() => signal?.removeEventListener("abort", leave));
      }),
  };
}
