import type { Model } from "../../../src/models/model.ts";
import type { RuntimeModel } from "../../../src/models/runtime-model.ts";
import { timed } from "./stopwatch.ts";

export interface Profile {
  passes: number;
  /** The time inside `predict`. */
  milliseconds: number;
}

/** The model, with its work counted, and with or without drafts. */
export function watch(
  model: RuntimeModel,
  { drafts }: { drafts: boolean },
): Model & { readonly profile: Profile } {
  const profile = { passes: 0, milliseconds: 0 };
  return {
    ...model,
    profile,
    tokenize: (text) => model.tokenize(text),
    async predict(tokens, options) {
      const before = model.evaluatedTokens;
      const { result, milliseconds } = await timed(() =>
        model.predict(tokens, drafts ? options : { ...options, guesses: undefined }),
      );
      profile.milliseconds += milliseconds;
      if (model.evaluatedTokens > before) profile.passes++;
      return result;
    },
  };
}
