import type { JsonValue } from "../core/json-schema.ts";
import type { AssistantMessage } from "../core/messages.ts";
import type { CutCause } from "../engine/errors.ts";
import type { Usage } from "../engine/request-decoder.ts";

/** `"length"`: the budget or a guard changed the result, which is valid but may be cut short in meaning. */
export type FinishReason = "stop" | "length";

/** What ended a reply between whole calls: more of one call than `maxIdenticalCalls`, or more than 16 calls. */
export type CallsCutCause = "identicalCalls" | "callLimit";

export function isCutBetweenCalls(cutBy: Reply["cutBy"]): cutBy is CallsCutCause {
  return cutBy === "identicalCalls" || cutBy === "callLimit";
}

/** Probabilities among all tokens, also those that the mask refused, estimated from the top logits at a temperature of 1. */
export interface Confidence {
  name: number;
  /** For the value of each top-level argument. */
  arguments: Record<string, number>;
  /** From a trained model: the calibrated chance that the whole call is right. It is the product of the others. */
  overall?: number;
}

/** A call is right only if its name and all its arguments are. */
export function jointConfidence({ name, arguments: values }: Confidence): number {
  return Object.values(values).reduce((product, value) => product * value, name);
}

/** Where the words of a value marked `x-quote` stand in the request. */
export interface Quote {
  /** A JSON pointer to the value, in the arguments or the answer. */
  path: string;
  /** The index of the message. 0 where the request is a string. */
  message: number;
  /** Offsets for `String.slice` in the message's text. Its parts count as joined by line breaks. */
  start: number;
  end: number;
}

/** Why the model's call or answer was not given. */
export interface Problem {
  /** The function. Absent for a structured answer. */
  name?: string;
  /** A JSON pointer to the value, in the arguments or the answer. */
  path: string;
  /** The model meant a value that the schema forbids, or nobody gave a value that it requires. */
  reason: "invalid" | "missing";
  /** With `"invalid"`: what the model meant. An integer past 2^53 is its digits as a string. */
  meant?: JsonValue;
  /** With `"invalid"`: the keyword that forbids it, where one does. */
  keyword?: string;
  /** For the user: a statement, or for a missing value a question. */
  message: string;
}

export interface Call<Name extends string = string, Arguments = Record<string, unknown>> {
  /** Nine letters and digits, which suits every chat template. */
  id: string;
  name: Name;
  arguments: Arguments;
  /** The arguments as the model wrote them, with every digit of a 64-bit integer. A quoted number or date is its value. */
  argumentsJson: string;
  finishReason: FinishReason;
  /** With `"length"`, where the cause is no budget of the caller's. */
  cutBy?: CutCause;
  confidence: Confidence;
  quotes: Quote[];
  /** JSON pointers to the values that are not what the model set out to write, if there are any. */
  coerced?: string[];
}

export interface Reply<AnyCall = Call, Output = unknown> {
  /** Ready to go back into the history. Its `tool_calls` leave out calls closed by the budget. */
  message: AssistantMessage & { content: string | null };
  calls: AnyCall[];
  /** Why calls that the model began are not in `calls`. The message's content tells the user. */
  problems: Problem[];
  /** The structured answer, where `output` was given and the model did not call instead. */
  output: Output | undefined;
  /** With a structured answer: its quotations. Each call has its own. */
  quotes?: Quote[];
  /** With a structured answer: the probability of each top-level member's value, of each item by its index, or under `""` of a scalar. */
  confidence?: Record<string, number>;
  /** With a structured answer: as for a call. */
  coerced?: string[];
  finishReason: FinishReason;
  /** The string of the option `stop` that ended the text, if one did. */
  stopSequence?: string;
  /** With `"length"`, where the cause is no budget of the caller's. */
  cutBy?: CutCause | CallsCutCause;
  usage: Usage;
}

/**
 * The deltas of each kind add up exactly to their part of the final reply. `isCut` marks those of a call that
 * come after the budget began to close the reply. A call that has begun and then has a problem is `"rejected"`: its
 * arguments stay incomplete, and it is no part of the reply.
 */
export type Delta =
  | { type: "reasoning"; delta: string }
  | { type: "text"; delta: string }
  | { type: "call"; index: number; id: string; name: string; isCut?: true }
  | { type: "arguments"; index: number; delta: string; isCut?: true }
  | { type: "rejected"; index: number; id: string };

export type StreamEvent<AnyReply = Reply> = Delta | { type: "done"; reply: AnyReply };
