// What no protocol has a place for: the problems, and how each result came about.

import type { Message } from "../core/messages.ts";
import { contentText } from "../core/messages.ts";
import type { ValueRejectedError } from "../generator/errors.ts";
import type { Confidence, Problem, Quote, Reply } from "../generator/results.ts";

/** Where a client sent the text of one of the generator's messages. */
export interface Origin {
  /** The index in the client's list. */
  readonly message: number;
  /** The index of a tool's result among that message's parts. */
  readonly part?: number;
  /** How many characters were put before the client's text. */
  readonly added: number;
}

/** A quotation has no place where the request does not hold its text. */
export type ReportedQuote = Partial<Quote> & { path: string; text: string; part?: number };

interface Findings<AnyConfidence> {
  readonly confidence: AnyConfidence;
  readonly quotes: ReportedQuote[];
  readonly coerced: string[];
}

export interface Report {
  readonly problems: Problem[];
  /** By the call's id. */
  readonly calls: Record<string, Findings<Confidence>>;
  readonly answer?: Findings<Record<string, number>>;
  /** What cut the reply, where that is no budget of the client's. */
  readonly cutBy?: Reply["cutBy"];
}

/** @param origins One for each message. Without them, places are those in `messages`. */
export function reportOf(
  reply: Reply,
  messages: readonly Message[],
  origins?: readonly (Origin | undefined)[],
): Report {
  const placed = ({ path, message, start, end }: Quote): ReportedQuote => {
    const text = contentText(messages[message].content).slice(start, end);
    const origin = origins ? origins[message] : { message, added: 0 };
    if (!origin || start < origin.added) return { path, text };
    const { added, ...place } = origin;
    return { path, text, ...place, start: start - added, end: end - added };
  };
  const findings = <T>(confidence: T, { quotes = [], coerced = [] }: Partial<Reply>): Findings<T> => {
    return { confidence, quotes: quotes.map(placed), coerced };
  };
  const calls = reply.calls
    .filter(({ finishReason }) => finishReason === "stop")
    .map(({ id, confidence, ...call }) => [id, findings(confidence, call)]);
  return {
    problems: reply.problems,
    calls: Object.fromEntries(calls),
    ...(reply.cutBy && { cutBy: reply.cutBy }),
    ...(reply.confidence && { answer: findings(reply.confidence, reply) }),
  };
}

/** A rejected answer as a reply that tells why. It holds nothing of the closest valid value. */
export function rejectedReply({ problems, message, usage }: ValueRejectedError): Reply {
  return {
    message: { role: "assistant", content: message },
    calls: [],
    problems: [...problems],
    output: undefined,
    finishReason: "stop",
    usage,
  };
}
