import type {
  JSONObject,
  LanguageModelV3Content,
  LanguageModelV3GenerateResult,
  LanguageModelV3StreamPart,
  LanguageModelV3ToolCall,
} from "@ai-sdk/provider";
import type { Message, ToolCall } from "../../core/messages.ts";
import { rejectedReply, reportOf } from "../../foreign/report.ts";
import { ValueRejectedError } from "../../generator/errors.ts";
import { type Delta, isCutBetweenCalls, type Reply, type StreamEvent } from "../../generator/results.ts";
import { parseArguments, whyRounded } from "../../tools/long-integers.ts";

/** A run of deltas, which the SDK wants opened and closed under one id. */
interface Block {
  readonly kind: "text" | "reasoning" | "tool-input";
  readonly id: string;
}

export function contentOf(reply: Reply): LanguageModelV3Content[] {
  const { reasoning_content: reasoning, content } = reply.message;
  return [
    ...(reasoning ? [{ type: "reasoning", text: reasoning } as const] : []),
    ...(content ? [{ type: "text", text: content } as const] : []),
    ...refusalsOf(reply).map((text) => ({ type: "text", text }) as const),
    ...toolCallsOf(reply),
  ];
}

export function outcomeOf(
  reply: Reply,
  messages: readonly Message[],
): Pick<LanguageModelV3GenerateResult, "finishReason" | "usage" | "providerMetadata"> {
  const { finishReason, cutBy, usage } = reply;
  // The SDK runs no tool after "length", so its loop would end with whole calls unanswered.
  const isWhole = finishReason === "stop" || isCutBetweenCalls(cutBy);
  const unified = isWhole && toolCallsOf(reply).length > 0 ? "tool-calls" : finishReason;
  return {
    finishReason: { unified, raw: finishReason },
    providerMetadata: { surecall: reportOf(reply, messages) as object as JSONObject },
    usage: {
      inputTokens: {
        total: usage.promptTokens,
        noCache: undefined,
        cacheRead: undefined,
        cacheWrite: undefined,
      },
      outputTokens: { total: usage.completionTokens, text: undefined, reasoning: undefined },
      raw: { ...usage },
    },
  };
}

export async function* partsOf(
  events: AsyncIterable<StreamEvent>,
  messages: readonly Message[],
): AsyncGenerator<LanguageModelV3StreamPart> {
  try {
    yield* replyParts(events, messages);
  } catch (error) {
    if (!(error instanceof ValueRejectedError)) throw error;
    yield { type: "error", error };
    // The finish carries the usage and the problems.
    const finishReason = { unified: "error", raw: "rejected" } as const;
    yield { type: "finish", ...outcomeOf(rejectedReply(error), messages), finishReason };
  }
}

/**
 * A call's input streams as it is written, for display. The `tool-call` part, on which the SDK runs
 * the tool, waits for the reply, since only that tells whether the budget closed the call or it was rejected.
 */
async function* replyParts(
  events: AsyncIterable<StreamEvent>,
  messages: readonly Message[],
): AsyncGenerator<LanguageModelV3StreamPart> {
  let block: Block | undefined;
  let blocks = 0;
  for await (const event of events) {
    if (block && (event.type === "done" || !continues(block, event))) {
      yield { type: `${block.kind}-end`, id: block.id };
      block = undefined;
    }
    if (event.type === "done") {
      for (const delta of refusalsOf(event.reply)) {
        const id = String(blocks++);
        yield* [
          { type: "text-start", id },
          { type: "text-delta", id, delta },
          { type: "text-end", id },
        ] as const;
      }
      yield* toolCallsOf(event.reply);
      yield { type: "finish", ...outcomeOf(event.reply, messages) };
    } else if (event.type === "call") {
      block = { kind: "tool-input", id: event.id };
      yield { type: "tool-input-start", id: event.id, toolName: event.name };
    } else if (event.type !== "rejected") {
      if (!block && event.type !== "arguments") {
        block = { kind: event.type, id: String(blocks++) };
        yield { type: `${event.type}-start`, id: block.id };
      }
      if (block) yield { type: `${block.kind}-delta`, id: block.id, delta: event.delta };
    }
  }
}

function continues({ kind }: Block, { type }: Delta): boolean {
  return kind === (type === "arguments" ? "tool-input" : type);
}

/** From the message, which leaves out a call that the budget closed. */
function toolCallsOf({ message }: Reply): LanguageModelV3ToolCall[] {
  const calls = (message.tool_calls ?? []).filter((call) => refusalOf(call) === undefined);
  return calls.map(({ id, function: called }) => ({
    type: "tool-call",
    toolCallId: id,
    toolName: called.name,
    input: called.arguments,
  }));
}

/** A paragraph for each call that is held back, to follow the model's own text. */
function refusalsOf({ message }: Reply): string[] {
  const refusals = (message.tool_calls ?? []).flatMap((call) => refusalOf(call) ?? []);
  return refusals.map((text, index) => (index > 0 || message.content ? `\n\n${text}` : text));
}

/** The SDK reads a call's input with `JSON.parse`, and would run the tool on a rounded id. */
function refusalOf({ function: called }: ToolCall): string | undefined {
  const refusal = whyRounded(parseArguments(called.arguments), "the AI SDK");
  return refusal && `${called.name}: ${refusal}`;
}
