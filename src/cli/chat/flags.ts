import type { ModelFlags } from "../model-flags.ts";

export const DEFAULT_CONVERSATION = "default";
export const DEFAULT_MAX_STEPS = 10;
export const DEFAULT_START_TIMEOUT = 30;

export interface ChatFlags extends ModelFlags {
  readonly mcp?: string;
  readonly store?: string;
  readonly conversation?: string;
  readonly system?: string;
  readonly ask: "changes" | "all";
  readonly maxSteps: number;
  /** In seconds. */
  readonly startTimeout: number;
  readonly think?: boolean;
  readonly coerce?: boolean;
  readonly now?: string;
  readonly locale?: string;
  readonly maxTokens?: number;
  readonly temperature?: number;
  readonly seed?: number;
}
