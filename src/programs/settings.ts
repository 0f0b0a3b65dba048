import { InvalidArgumentError } from "../core/errors.ts";
import {
  checkOptions,
  either,
  integerFrom,
  ofType,
  oneOf,
  type Rule,
  type Rules,
} from "../core/option-rules.ts";
import { logText } from "../core/terminal.ts";
import {
  CALL_RULES,
  type CallOptions,
  GENERATOR_RULES,
  type GeneratorOptions,
} from "../generator/options.ts";
import { MODEL } from "../models/lazy-model.ts";
import { loadSharedModel } from "../models/load-model.ts";
import type { Model } from "../models/model.ts";

export const DEFAULT_MAX_STEPS = 10;

/** Each can be set in `configure`, on a program, on a call of it, or on one generation. The last wins. */
export interface Settings extends Omit<CallOptions, "signal">, GeneratorOptions {
  /** A loaded model, or a source, which is loaded on first use and kept for the life of the process. */
  readonly model?: Model | string | undefined;
  /** The most replies in one tool loop. Default: 10. */
  readonly maxSteps?: number | undefined;
  /** Characters of a tool's result that the model is shown. Default: 8000. */
  readonly maxOutput?: number | undefined;
  /** Prints each prompt, reasoning, raw answer and tool result, or hands them to a function. Default: false. */
  readonly debug?: boolean | ((text: string) => void) | undefined;
}

export const ANYTHING: Rule = ["anything", () => true];

const { signal: _, ...DECODING_RULES } = CALL_RULES;

export const SETTINGS_RULES: Rules<Settings> = {
  ...DECODING_RULES,
  ...GENERATOR_RULES,
  model: MODEL,
  maxSteps: integerFrom(1),
  maxOutput: either(integerFrom(1), oneOf(Number.POSITIVE_INFINITY)),
  debug: either(ofType("boolean"), ofType("function")),
};

let defaults: Settings = {};

/**
 * Sets defaults for every program. It adds to earlier calls, and `undefined` removes a default.
 * @example
 * configure({ model: "model.gguf" });
 */
export function configure(settings: Settings): void {
  checkOptions(settings, SETTINGS_RULES);
  defaults = { ...defaults, ...settings };
}

export function defaultSettings(): Settings {
  return defaults;
}

/** Picks the settings out of these options. A later value wins, unless it is undefined. */
export function mergeSettings(...layers: readonly Settings[]): Settings {
  const entries = layers.flatMap((each) => Object.entries(each));
  return Object.fromEntries(entries.filter(([name, value]) => name in SETTINGS_RULES && value !== undefined));
}

export function debugPrinter({ debug }: Settings): ((text: string) => void) | undefined {
  return debug === true ? logText : debug || undefined;
}

export async function modelOf({ model }: Settings): Promise<Model> {
  if (model === undefined) {
    throw new InvalidArgumentError("No model is set. Pass `model`, or call `configure({ model })` first.");
  }
  return typeof model === "string" ? loadSharedModel(model) : model;
}
