import { existsSync } from "node:fs";
import { InvalidArgumentError } from "../core/errors.ts";
import { disposeWhenIdle } from "../engine/with-sequence.ts";
import type { Model } from "../models/model.ts";

/** A name has no slash, so the query of a URL is not taken for one. */
const NAMED_SOURCE = /^([^=/\\]+)=(.+)$/;

/** Loads each `SOURCE` or `NAME=SOURCE`, lends the models by name, and disposes of them all. */
export async function withServedModels(
  given: readonly string[],
  load: (source: string) => Promise<Model>,
  use: (models: Record<string, Model>) => Promise<void>,
): Promise<void> {
  const loaded: Model[] = [];
  const named = new Map<string, Model>();
  try {
    for (const text of given) {
      const [, ownName, source = text] = (existsSync(text) ? null : NAMED_SOURCE.exec(text)) ?? [];
      const model = await load(source);
      loaded.push(model);
      const name = ownName ?? model.name ?? source;
      if (named.has(name)) {
        throw new InvalidArgumentError(
          `Two models have the name ${JSON.stringify(name)}. Give one another, as in --model NAME=${source}.`,
        );
      }
      named.set(name, model);
    }
    await use(Object.fromEntries(named));
  } finally {
    // An aborted generation may still be in its last pass.
    await Promise.all(loaded.map(disposeWhenIdle));
  }
}
