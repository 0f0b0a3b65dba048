import type { JsonValue } from "../core/json-schema.ts";
import type { Message } from "../core/messages.ts";
import type { Usage } from "../engine/request-decoder.ts";
import type { Confidence, Problem } from "../generator/results.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";

/** The accepted values of each argument. `""` lets it be left out; an object value nests this form. */
export type AcceptedArguments = Readonly<Record<string, readonly JsonValue[]>>;

/** One function's name, with its accepted arguments. */
export type ExpectedCall = Readonly<Record<string, AcceptedArguments>>;

export interface EvalCase {
  readonly id: string;
  readonly category: string;
  readonly messages: readonly Message[];
  readonly functions: readonly FunctionDescription[];
  /** In any order. Empty when no function should be called. */
  readonly answers: readonly ExpectedCall[];
  /** Where no call is due, whether the model must ask for what is missing or decline. Default: either. */
  readonly expects?: "ask" | "decline" | undefined;
  /** Whether two values of an `enum` differ even where they would compare as equal strings, as `A` and `A-` do. */
  readonly exactLabels?: boolean | undefined;
}

export interface EvalCall {
  readonly name: string;
  readonly argumentsJson: string;
  readonly confidence?: Confidence | undefined;
  readonly coerced?: readonly string[] | undefined;
}

/** The reply to a case. A generator's `Reply` fits this type. */
export interface EvalAnswer {
  readonly calls: readonly EvalCall[];
  readonly message?: { readonly content: string | null } | undefined;
  /** Why calls that the model began were not made. */
  readonly problems?: readonly Problem[] | undefined;
  /** Why something that was meant as a call could not be read as one. */
  readonly malformed?: string | undefined;
  readonly usage?: Pick<Usage, "promptTokens" | "completionTokens"> | undefined;
}

/** Answers a case. The accuracy benchmark has one for each system that it compares. */
export type Runner = (evalCase: EvalCase, signal?: AbortSignal) => Promise<EvalAnswer>;
