import { isObject, LIST, NAME, ofType, oneOf, type Rule, type Rules, SIGNAL } from "../core/option-rules.ts";
import type { PluginChange } from "../journal/events.ts";
import type { Store } from "../journal/store.ts";
import type { Plugin } from "./hooks/plugin.ts";
import { ANYTHING, SETTINGS_RULES, type Settings } from "./settings.ts";
import type { TurnEvent } from "./turn-events.ts";

/** The options of one turn, in a conversation or outside one. */
export interface TurnOptions extends Settings {
  /** They run in the order given. */
  readonly plugins?: readonly Plugin[] | undefined;
  /** Handed to tools and hooks, and never shown to the model or stored. */
  readonly context?: unknown;
  readonly signal?: AbortSignal | undefined;
  /** Sees each of `turn.changes` as it happens. Where a change has a `note`, that is written for a person. */
  readonly onChange?: ((change: PluginChange) => void) | undefined;
  /** Sees the text as it is written, each tool call with its result, and each change. */
  readonly onEvent?: ((event: TurnEvent) => void) | undefined;
}

/** The options of a program that is called as a function. */
export interface RunOptions extends TurnOptions {
  /** Names the run's log. A second call with the same id reuses the finished steps. Default: a random id. */
  readonly runId?: string | undefined;
  /** Default: memory. */
  readonly store?: Store | undefined;
  /** Answers to the requests of an `ApprovalRequiredError`, by their ids. */
  readonly approvals?: Readonly<Record<string, boolean>> | undefined;
}

/** How `p.call` shares the caller's prompt. */
export type PromptMode = "new" | "copy" | "same" | "resume";

/** The options of `p.call`. */
export interface CalleeOptions extends Settings {
  /** Default: the callee's own mode, else `"new"`. */
  readonly prompt?: PromptMode | undefined;
}

export const STORE: Rule = [
  "a Store",
  (value) => isObject(value) && ["append", "read", "length", "list"].every((method) => method in value),
];

export const TURN_RULES: Rules<TurnOptions> = {
  ...SETTINGS_RULES,
  plugins: LIST,
  context: ANYTHING,
  signal: SIGNAL,
  onChange: ofType("function"),
  onEvent: ofType("function"),
};

export const RUN_RULES: Rules<RunOptions> = {
  ...TURN_RULES,
  runId: NAME,
  store: STORE,
  approvals: [
    "an object of booleans",
    (value) => isObject(value) && Object.values(value).every((each) => typeof each === "boolean"),
  ],
};

export const CALLEE_RULES: Rules<CalleeOptions> = {
  ...SETTINGS_RULES,
  prompt: oneOf("new", "copy", "same", "resume"),
};
