import { parseExactJson } from "../../core/exact-json.ts";
import { type ApiError, valueRejected } from "../errors.ts";
import { newId } from "../ids.ts";
import type { FinishedReply, ReplyEvent, ReplyWriter, ServerEvent } from "../protocol.ts";
import { signatureFor } from "../signature.ts";
import { errorBody } from "./error-body.ts";
import type { MessageRequest } from "./read-request.ts";

const NOT_STOPPED = { stop_reason: null, stop_sequence: null, stop_details: null, container: null };

const textBlock = (text: string): object => ({ type: "text", text, citations: null });
const thinkingBlock = (thinking: string, signature: string): object => ({
  type: "thinking",
  thinking,
  signature,
});
const toolBlock = (id: string, name: string, input: unknown): object => {
  return { type: "tool_use", id, name, input, caller: { type: "direct" } };
};

/** One reply as Anthropic's message, whole or in events. */
export class MessageWriter implements ReplyWriter {
  private readonly id = newId("msg_");
  private index = -1;
  /** The kind of the block at `index`, while it is open. */
  private block: "text" | "reasoning" | "call" | undefined;
  /** The reasoning of the open block, where the client is not shown it. */
  private hidden = "";

  constructor(
    private readonly request: MessageRequest,
    private readonly model: string,
  ) {}

  whole(reply: FinishedReply): object {
    const { reasoning_content: reasoning = "", content: text, tool_calls: calls = [] } = reply.message;
    const { thinking } = this.request;
    const [shown, hidden] = thinking === "omitted" ? ["", reasoning] : [reasoning, ""];
    const content = [
      ...(reasoning && thinking ? [thinkingBlock(shown, signatureFor(hidden))] : []),
      ...(text ? [textBlock(text)] : []),
      ...calls.map(({ id, function: called }) =>
        toolBlock(id, called.name, parseExactJson(called.arguments)),
      ),
    ];
    return { ...this.message(content, stopOf(reply), usageOf(reply)), surecall: reply.report };
  }

  open(promptTokens: () => number): ServerEvent[] {
    return [event("message_start", { message: this.message([], NOT_STOPPED, usage(promptTokens(), 0, 0)) })];
  }

  *write(given: ReplyEvent): Generator<ServerEvent> {
    switch (given.type) {
      case "reasoning":
        if (!this.request.thinking) break;
        if (this.block !== "reasoning") yield* this.begin("reasoning", thinkingBlock("", ""));
        if (this.request.thinking === "omitted") this.hidden += given.delta;
        else yield this.delta({ type: "thinking_delta", thinking: given.delta });
        break;
      case "text":
        if (this.block !== "text") yield* this.begin("text", textBlock(""));
        yield this.delta({ type: "text_delta", text: given.delta });
        break;
      case "refusal":
        // It goes into `stop_details`, since the SDK parses every text block as the answer.
        break;
      case "withdraw":
        // The SDK's final message would hold the part as a whole input, mended.
        throw valueRejected(given.reply.report);
      case "call":
        yield* this.begin("call", toolBlock(given.id, given.name, {}));
        break;
      case "arguments":
        yield this.delta({ type: "input_json_delta", partial_json: given.delta });
        break;
      case "call-end":
        yield* this.end();
        break;
      case "done":
        // A call that is still open was cut, and an agent runs a call when its block stops.
        if (this.block !== "call") yield* this.end();
        yield event("message_delta", {
          delta: stopOf(given.reply),
          usage: usageOf(given.reply),
          surecall: given.reply.report,
        });
        yield event("message_stop");
    }
  }

  keepAlive(): ServerEvent[] {
    return [event("ping")];
  }

  fail(error: ApiError): ServerEvent[] {
    return [event("error", errorBody(error))];
  }

  private *begin(kind: NonNullable<MessageWriter["block"]>, block: object): Generator<ServerEvent> {
    yield* this.end();
    this.block = kind;
    yield event("content_block_start", { index: ++this.index, content_block: block });
  }

  private delta(delta: object): ServerEvent {
    return event("content_block_delta", { index: this.index, delta });
  }

  private *end(): Generator<ServerEvent> {
    if (this.block === "reasoning")
      yield this.delta({ type: "signature_delta", signature: signatureFor(this.hidden) });
    if (this.block) yield event("content_block_stop", { index: this.index });
    this.block = undefined;
    this.hidden = "";
  }

  private message(content: readonly object[], stop: object, used: object): object {
    return {
      id: this.id,
      type: "message",
      role: "assistant",
      model: this.model,
      content,
      ...stop,
      usage: used,
      diagnostics: null,
    };
  }
}

function event(type: string, fields?: object): ServerEvent {
  return { name: type, data: { type, ...fields } };
}

function stopOf({ finishReason, message, stopSequence, refusal }: FinishedReply): object {
  if (refusal !== undefined && !message.tool_calls) {
    const details = { type: "refusal", category: null, explanation: refusal };
    return { ...NOT_STOPPED, stop_reason: "refusal", stop_details: details };
  }
  const ending = message.tool_calls ? "tool_use" : stopSequence ? "stop_sequence" : "end_turn";
  return {
    ...NOT_STOPPED,
    stop_reason: finishReason === "length" ? "max_tokens" : ending,
    stop_sequence: stopSequence ?? null,
  };
}

function usageOf({ usage: { promptTokens, completionTokens }, reasoningTokens }: FinishedReply): object {
  return usage(promptTokens, completionTokens, reasoningTokens);
}

/** The SDK's types have null, and never undefined, for what does not apply. */
function usage(input: number, output: number, thinking: number): object {
  return {
    input_tokens: input,
    output_tokens: output,
    output_tokens_details: { thinking_tokens: thinking },
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    cache_creation: null,
    inference_geo: null,
    server_tool_use: null,
    service_tier: null,
    speed: null,
  };
}
