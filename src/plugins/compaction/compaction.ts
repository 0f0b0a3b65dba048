import { LRUCache } from "lru-cache";
import { checkOptions, either, integerFrom, oneOf } from "../../core/option-rules.ts";
import type { Plugin } from "../../programs/hooks/plugin.ts";
import { SETTINGS_RULES, type Settings } from "../../programs/settings.ts";
import { foldPrompt, type PromptFold } from "./fold-prompt.ts";
import { foldTurns } from "./fold-turns.ts";

export interface CompactionOptions extends Pick<Settings, "model"> {
  /** How many of the latest turns are shown whole, as far as they fit the context. It may be `Infinity`. Default: 4. */
  readonly keep?: number | undefined;
  /** How many older turns are folded at a time. Default: 4. */
  readonly every?: number | undefined;
  /** The most tokens in a summary. In a small context it has fewer. Default: 400. */
  readonly maxTokens?: number | undefined;
}

/** The turns whose latest fold is remembered. One that is forgotten, or resumed elsewhere, summarizes again. */
const REMEMBERED_TURNS = 64;

/**
 * Keeps prompts within the context, by folding older turns and the steps of a long tool loop into summaries.
 * @example
 * const chat = conversation(assistant, "ana", { plugins: [compaction()] });
 */
export function compaction(options: CompactionOptions = {}): Plugin {
  checkOptions(options, {
    keep: either(integerFrom(0), oneOf(Number.POSITIVE_INFINITY)),
    every: integerFrom(1),
    maxTokens: integerFrom(1),
    model: SETTINGS_RULES.model,
  });
  const { keep = 4, every = 4, maxTokens = 400, model } = options;
  const folds = new LRUCache<string, PromptFold>({ max: REMEMBERED_TURNS });
  return {
    name: "compaction",
    version: "1.1.0",
    history: (hook) => foldTurns(hook, { keep, every, model, maxTokens }),
    beforeCall: (hook) => foldPrompt(hook, folds, { model, maxTokens }),
  };
}
