import type { Message } from "../core/messages.ts";
import { either, integerFrom, isObject, ofType, oneOf, type Rules } from "../core/option-rules.ts";
import { DECODE_RULES, type DecodeOptions } from "../engine/options.ts";
import type { FunctionDescription, TextPrompter } from "../prompters/prompter.ts";
import { OWN_VARIABLES } from "../prompters/template/renderer.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { readNow } from "./quoted-values/now.ts";

export const DEFAULT_RETRIES = 2;
export const DEFAULT_IDENTICAL_CALLS = 2;

/**
 * Gives the names of the functions that fit a request, the best first. It may leave some out.
 * @param request The text of the user's latest message.
 * @param messages The conversation up to and including that message.
 */
export type FunctionRanker = (
  request: string,
  functions: readonly FunctionDescription[],
  messages: readonly Message[],
) => readonly string[] | Promise<readonly string[]>;

export interface GeneratorOptions {
  /** Default: the model's chat template where it has one, else a prompter chosen by its name. */
  readonly prompter?: TextPrompter | undefined;
  /**
   * The order of the arguments' keys. `"schema"` forces more tokens, and so is faster; `"any"` lets
   * the model write them as it would unconstrained. Default: `"any"`.
   */
  readonly keyOrder?: "any" | "schema" | undefined;
  /** More variables for the chat template, such as `{ reasoning_effort: "low" }`. Default: none. */
  readonly templateVariables?: Readonly<Record<string, unknown>> | undefined;
  /** Offers the model only this many functions: those that fit the request best. Default: all. */
  readonly shortlist?: number | undefined;
  /** Ranks the functions for `shortlist`, for example by embeddings. Default: a search by words. */
  readonly rankFunctions?: FunctionRanker | undefined;
}

export interface CallOptions extends DecodeOptions {
  /** Further attempts when a check fails that no mask can enforce. Default: 2. Each reads a new prompt. */
  readonly retries?: number | undefined;
  /** Gives the closest valid value in place of a problem, and lists it in `coerced`. Default: false. */
  readonly coerce?: boolean | undefined;
  /** What `x-quote` strings are taken from. `"turn"` is the user's latest message and the results after it. Default: `"conversation"`. */
  readonly quoteFrom?: "conversation" | "turn" | undefined;
  /**
   * The present, for a quoted date such as "tomorrow", and the time zone of quoted times: a `Date`, in the system's
   * zone, or text such as `"2026-03-03T09:00+01:00"` or `"2026-03-03T09:00[Europe/Oslo]"`. Default: none.
   */
  readonly now?: Date | string | undefined;
  /** How quoted numbers and dates are written, such as `"de"` or `"en-GB"`. It settles `1.234` and `04/02/2026`. Default: none. */
  readonly locale?: string | undefined;
}

export interface GenerateOptions<Name extends string = string> extends CallOptions {
  /** The function to call. Default: the model chooses. */
  readonly functionCall?: Name | undefined;
}

export type ToolChoice<Name extends string = string> =
  | "auto"
  | "none"
  | "required"
  | Name
  | { readonly name: Name }
  | { readonly type: "function"; readonly function: { readonly name: Name } };

export interface RespondOptions<Name extends string = string, Output extends Schema | undefined = Schema>
  extends CallOptions {
  /** Whether the reply may, must or must not call. A name makes exactly one call. Default: `"auto"`. */
  readonly toolChoice?: ToolChoice<Name> | undefined;
  /** Whether one reply may hold several calls, up to 16. Default: true. */
  readonly parallel?: boolean | undefined;
  /** How often a reply may make the same call. One more cuts it, and each call is then kept once. Default: 2. */
  readonly maxIdenticalCalls?: number | undefined;
  /** The schema of a structured answer, which takes the place of free text. */
  readonly output?: Output | undefined;
  /**
   * Reason first: for at most this many tokens, or for half of the budget if `true`. With `false`, a model that
   * reasons all the same may do so, apart from the content; with 0 it may not. Default: false.
   */
  readonly think?: boolean | number | undefined;
  /** Free text ends before the first of these. Calls and structured answers are never cut by them. */
  readonly stop?: string | readonly string[] | undefined;
  /** Free text starts with this. It is part of the message's content, and is counted as prompt. */
  readonly prefix?: string | undefined;
}

const isText = (value: unknown): boolean => typeof value === "string" && !/\p{Surrogate}/u.test(value);

/** For a language that it lacks, `Intl` would quietly take the system's. */
function isLocale(value: unknown): boolean {
  try {
    return typeof value === "string" && Intl.DateTimeFormat.supportedLocalesOf(value).length > 0;
  } catch {
    return false;
  }
}

export const GENERATOR_RULES: Rules<GeneratorOptions> = {
  prompter: ["an object with a prompt() method", (value) => typeof Object(value).prompt === "function"],
  keyOrder: oneOf("any", "schema"),
  templateVariables: [
    `an object without the variables that surecall sets (${OWN_VARIABLES.join(", ")})`,
    (value) => isObject(value) && !Array.isArray(value) && OWN_VARIABLES.every((name) => !(name in value)),
  ],
  shortlist: either(integerFrom(1), oneOf(Number.POSITIVE_INFINITY)),
  rankFunctions: ofType("function"),
};

/** Splits mixed options into those of a generator and the rest. */
export function splitGeneratorOptions<Options extends GeneratorOptions>(
  options: Options,
): [own: GeneratorOptions, rest: Omit<Options, keyof GeneratorOptions>] {
  const pick = (isOwn: boolean): object =>
    Object.fromEntries(Object.entries(options).filter(([name]) => name in GENERATOR_RULES === isOwn));
  return [pick(true), pick(false) as Omit<Options, keyof GeneratorOptions>];
}

export const CALL_RULES: Rules<CallOptions> = {
  ...DECODE_RULES,
  retries: integerFrom(0),
  coerce: ofType("boolean"),
  quoteFrom: oneOf("conversation", "turn"),
  now: [
    'a date or time such as "2026-03-03T09:00+01:00", or a Date',
    (value) => readNow(value) !== undefined,
  ],
  locale: ['a language tag such as "de" or "en-GB"', isLocale],
};

export const GENERATE_RULES: Rules<GenerateOptions> = {
  ...CALL_RULES,
  functionCall: ["a function's name", isText],
};

export const RESPOND_RULES: Rules<RespondOptions> = {
  ...CALL_RULES,
  toolChoice: [
    '"auto", "none", "required" or a function\'s name',
    (value) => isText(value) || (isObject(value) && isText(chosenName(value))),
  ],
  parallel: ofType("boolean"),
  maxIdenticalCalls: integerFrom(1),
  output: ["a schema", (value) => isObject(value) || ["function", "boolean"].includes(typeof value)],
  think: [
    "a boolean or a number of tokens",
    (value) => typeof value === "boolean" || (Number.isSafeInteger(value) && Number(value) >= 0),
  ],
  stop: ["one or more non-empty strings", (value) => [value].flat().every((stop) => stop && isText(stop))],
  prefix: ["a string", isText],
};

/** The name in `{ name }`, or in OpenAI's `{ function: { name } }`. */
export function chosenName(choice: { name?: unknown; function?: { name?: unknown } }): unknown {
  return choice.function?.name ?? choice.name;
}

/** The function that a `toolChoice` names, unless it is a mode. */
export function requiredBy(toolChoice: ToolChoice = "auto"): string | undefined {
  if (typeof toolChoice === "object") return String(chosenName(toolChoice));
  return ["auto", "none", "required"].includes(toolChoice) ? undefined : toolChoice;
}
