import { type ApiError, valueRejected } from "../errors.ts";
import { KEEP_ALIVE } from "../event-stream.ts";
import { newId } from "../ids.ts";
import type { FinishedReply, ReplyEvent, ReplyWriter, ServerEvent } from "../protocol.ts";
import { errorBody } from "./error-body.ts";
import type { ChatRequest } from "./read-request.ts";

/** One reply in the shapes of chat completions, whole or in chunks. */
export class Completion implements ReplyWriter {
  private readonly id = newId("chatcmpl-");
  private readonly created = Math.floor(Date.now() / 1000);
  private callIndex = -1;

  constructor(
    private readonly request: ChatRequest,
    private readonly model: string,
  ) {}

  whole(reply: FinishedReply): object {
    const { tool_calls: calls, ...spoken } = reply.message;
    const called =
      this.request.style === "tools" ? { tool_calls: calls } : { function_call: calls?.[0].function };
    const message = { ...spoken, ...called, refusal: reply.refusal ?? null };
    const choice = { index: 0, message, logprobs: null, finish_reason: this.finishReason(reply) };
    return {
      ...this.envelope("chat.completion"),
      choices: [choice],
      usage: usageOf(reply),
      surecall: reply.report,
    };
  }

  open(): ServerEvent[] {
    return [this.chunk({ role: "assistant", content: "", refusal: null })];
  }

  write(event: ReplyEvent): ServerEvent[] {
    switch (event.type) {
      case "text":
        return [this.chunk({ content: event.delta })];
      case "reasoning":
        return [this.chunk({ reasoning_content: event.delta })];
      case "refusal":
        return [this.chunk({ refusal: event.delta })];
      case "withdraw":
        // Whatever the finish reason, a client's message would keep the part, and its tool runner would pass it on.
        throw valueRejected(event.reply.report);
      case "call":
        this.callIndex++;
        return [this.callChunk({ name: event.name, arguments: "" }, { id: event.id, type: "function" })];
      case "arguments":
        return [this.callChunk({ arguments: event.delta })];
      case "call-end":
        return [];
      case "done": {
        const { reply } = event;
        const chunks = [this.chunk({}, this.finishReason(reply)).data];
        if (this.request.includeUsage)
          chunks.push({ ...this.envelope("chat.completion.chunk"), choices: [], usage: usageOf(reply) });
        return [
          ...chunks.map((chunk) => ({ data: { ...chunk, surecall: reply.report } })),
          { data: "[DONE]" },
        ];
      }
    }
  }

  keepAlive(): ServerEvent[] {
    return [KEEP_ALIVE];
  }

  fail(error: ApiError): ServerEvent[] {
    return [{ data: errorBody(error) }];
  }

  private callChunk(called: object, heading?: object): ServerEvent {
    if (this.request.style === "functions") return this.chunk({ function_call: called });
    return this.chunk({ tool_calls: [{ index: this.callIndex, ...heading, function: called }] });
  }

  private chunk(delta: object, finishReason: string | null = null): { data: object } {
    const choices = [{ index: 0, delta, logprobs: null, finish_reason: finishReason }];
    const usage = this.request.includeUsage && { usage: null };
    return { data: { ...this.envelope("chat.completion.chunk"), choices, ...usage } };
  }

  private envelope(object: string): object {
    return { id: this.id, object, created: this.created, model: this.model };
  }

  private finishReason({ finishReason, message }: FinishedReply): string {
    if (finishReason === "length" || !message.tool_calls) return finishReason;
    return this.request.style === "tools" ? "tool_calls" : "function_call";
  }
}

function usageOf({ usage: { promptTokens, completionTokens }, reasoningTokens }: FinishedReply): object {
  return {
    prompt_tokens: promptTokens,
    completion_tokens: completionTokens,
    total_tokens: promptTokens + completionTokens,
    ...(reasoningTokens > 0 && { completion_tokens_details: { reasoning_tokens: reasoningTokens } }),
  };
}
