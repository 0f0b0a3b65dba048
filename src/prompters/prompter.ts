import type { Syntax } from "../core/argument-syntax.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import type { Input } from "../core/messages.ts";

/** A string is always literal text. Control tokens are given by id or as `{ special }`. */
export type PromptPart = string | number | { readonly special: string };

export type Prompt = string | readonly PromptPart[];

/** A function as a prompter sees it: its parameters are always JSON Schema. */
export interface FunctionDescription {
  readonly name: string;
  readonly description?: string | undefined;
  readonly parameters: JsonSchemaObject;
}

/** A model's Jinja chat template, with the token texts that it may refer to. */
export interface ChatTemplate {
  readonly source: string;
  readonly bosToken?: string | undefined;
  readonly eosToken?: string | undefined;
}

/** What a prompter may know about the model. */
export interface ModelTraits {
  readonly chatTemplate?: ChatTemplate | undefined;
  /** The model's control tokens, by text. */
  readonly controlTokens: ReadonlyMap<string, number>;
  /** Whether it comes from `surecall train`. */
  readonly isTrained?: boolean | undefined;
}

/** What a reply was asked for. */
export interface ReplyRequest {
  readonly toolChoice: "auto" | "none" | "required" | { readonly name: string };
  readonly parallel: boolean;
  readonly think: boolean;
  /** The schema of a structured answer. */
  readonly output?: JsonSchemaObject | undefined;
}

export interface PromptContext extends ModelTraits {
  /**
   * Set for a whole reply, and so not for a name or arguments alone. A prompter with a `format` then stops where the assistant's reply
   * begins: inside the opened reasoning when `think` is set, and past any empty reasoning when not. Where
   * it is not set and no function is on offer, the prompt ends with the format's `answerOpen`.
   */
  readonly reply?: ReplyRequest | undefined;
  /** For a trained model: the functions on offer that it knows by heart. Its prompts do not show those. */
  readonly learnt?: ReadonlySet<string> | undefined;
  /** The generator's option of that name. */
  readonly templateVariables?: Readonly<Record<string, unknown>> | undefined;
}

/** How arguments are spelt where they are not JSON. */
export type ArgumentSyntax = Syntax<Prompt>;

/**
 * How a model writes calls: `open NAME beforeArguments ARGUMENTS close`, again after each
 * `separator`, and then `end`. In these, `{ special: "$name" }` repeats the name, `"$id"` is the call's id,
 * and `"$index"` and `"$number"` count the calls from 0 and from 1.
 */
export interface CallFormat {
  /** From the start of the reply up to the first name. */
  readonly open: Prompt;
  readonly beforeArguments: Prompt;
  /** Default: JSON. */
  readonly arguments?: ArgumentSyntax | undefined;
  readonly close: Prompt;
  /** From one call's `close` up to the next name. Absent where a reply holds one call only. */
  readonly separator?: Prompt | undefined;
  /** After the last call's `close`, before the end token. */
  readonly end?: Prompt | undefined;
  /** Other ways in which the model may begin its first call. */
  readonly alternatives?: readonly { readonly open: Prompt; readonly beforeArguments: Prompt }[] | undefined;
  /** From text up to the first name. Empty where no call can follow text. Default: `open`. */
  readonly openAfterText?: Prompt | undefined;
  /** What stands in place of `answerOpen` before text that announces calls. */
  readonly preambleOpen?: Prompt | undefined;
  /** What stands before and after an answer's text, such as its channel. */
  readonly answerOpen?: Prompt | undefined;
  readonly answerClose?: Prompt | undefined;
  /** The separators that the model uses inside JSON. Default: `"spaced"`. */
  readonly whitespace?: "compact" | "spaced" | undefined;
  /** What the model opens reasoning with, where it does so unasked. */
  readonly thinkOpen?: Prompt | undefined;
  /** What ends the reasoning that the prompt opened. */
  readonly thinkClose?: Prompt | undefined;
}

/** Turns a request and the functions on offer into a prompt. */
export interface TextPrompter {
  /** The prefix for the function's name or, given `functionToCall`, for that function's arguments. */
  prompt(
    input: Input,
    functions: readonly FunctionDescription[],
    functionToCall?: string,
    context?: PromptContext,
  ): Prompt;
  /** A function where the format depends on the model. */
  readonly format?: CallFormat | ((model: ModelTraits) => CallFormat) | undefined;
}
