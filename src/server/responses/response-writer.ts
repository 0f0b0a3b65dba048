import { eventsOf } from "../call-gate.ts";
import type { ApiError } from "../errors.ts";
import { newId } from "../ids.ts";
import { errorBody } from "../openai/error-body.ts";
import type { FinishedReply, ReplyEvent, ReplyWriter, ServerEvent } from "../protocol.ts";
import type { ResponseMemory } from "./memory.ts";
import {
  callItem,
  type ItemEvent,
  messageItem,
  type OutputItem,
  reasoningItem,
  refusalItem,
  type Status,
} from "./output-items.ts";
import type { ResponseRequest } from "./read-request.ts";
import type { OfferedTool } from "./read-tools.ts";

interface OpenItem {
  readonly kind: "text" | "reasoning" | "refusal" | "call";
  readonly item: OutputItem;
  readonly id: string;
  text: string;
}

/** One reply as a response, whole or in events. */
export class ResponseWriter implements ReplyWriter {
  private readonly id = newId("resp_");
  private readonly created = Math.floor(Date.now() / 1000);
  private readonly output: { readonly id: string }[] = [];
  private current: OpenItem | undefined;
  /** Clients count every item that was added, also one that was withdrawn. */
  private outputIndex = -1;
  private sequenceNumber = 0;

  constructor(
    private readonly request: ResponseRequest,
    private readonly model: string,
    private readonly memory: ResponseMemory,
  ) {}

  whole(reply: FinishedReply): object {
    // Writing the events builds the output.
    for (const event of eventsOf(reply)) Array.from(this.write(event));
    return this.finished(reply);
  }

  open(): ServerEvent[] {
    const response = this.response("in_progress");
    return [this.event("response.created", { response }), this.event("response.in_progress", { response })];
  }

  *write(event: ReplyEvent): Generator<ServerEvent> {
    switch (event.type) {
      case "text":
      case "reasoning":
        if (this.current?.kind !== event.type) {
          const item = event.type === "text" ? messageItem() : reasoningItem(this.request.wantsSummary);
          yield* this.begin(event.type, item);
        }
        yield* this.append(event.delta);
        break;
      case "refusal":
        yield* this.begin("refusal", refusalItem());
        yield* this.append(event.delta);
        break;
      case "withdraw":
        // The item is never done, and the last event's response, which clients keep, lacks it.
        this.current = undefined;
        break;
      case "call": {
        const tool = this.request.tools.find(({ name }) => name === event.name) as OfferedTool;
        yield* this.begin("call", callItem(event.id, tool));
        break;
      }
      case "arguments":
        yield* this.append(event.delta);
        break;
      case "call-end":
        yield* this.end("completed");
        break;
      case "done":
        yield* this.finish(event.reply);
    }
  }

  keepAlive(): ServerEvent[] {
    return [this.event("keepalive", {})];
  }

  /** The SDKs throw at the first of these, and Codex reads only the second. */
  fail(error: ApiError): ServerEvent[] {
    const { code, message, param } = error;
    return [
      this.event("error", { code, message, param, ...errorBody(error) }),
      this.event("response.failed", { response: { ...this.response("failed"), error: { code, message } } }),
    ];
  }

  private *finish(reply: FinishedReply): Generator<ServerEvent> {
    const status = statusOf(reply);
    const { content, tool_calls: calls } = reply.message;
    // An agent that gets neither a message nor a call asks again, without end.
    if (!content && !calls && !reply.refusal && status === "completed")
      yield* this.begin("text", messageItem());
    // A call that is still open was cut, and an agent runs a call when its item is done.
    if (this.current?.kind !== "call") yield* this.end(status);
    if (this.request.stored) this.memory.remember(this.id, this.request.stored, this.output);
    yield this.event(`response.${status}`, { response: this.finished(reply) });
  }

  private *begin(kind: OpenItem["kind"], item: OutputItem): Generator<ServerEvent> {
    yield* this.end("completed");
    const json = item.json("", "in_progress");
    this.current = { kind, item, id: json.id, text: "" };
    yield this.event("response.output_item.added", { output_index: ++this.outputIndex, item: json });
    yield* this.itemEvents(item.opening);
  }

  private append(delta: string): ServerEvent[] {
    if (!this.current) return [];
    this.current.text += delta;
    return this.itemEvents(this.current.item.delta(delta));
  }

  private *end(status: Status): Generator<ServerEvent> {
    if (!this.current) return;
    const { item, text } = this.current;
    yield* this.itemEvents(item.closing(text));
    const json = item.json(text, status);
    yield this.event("response.output_item.done", { output_index: this.outputIndex, item: json });
    this.output.push(json);
    this.current = undefined;
  }

  private itemEvents(events: readonly ItemEvent[]): ServerEvent[] {
    const place = { item_id: this.current?.id, output_index: this.outputIndex };
    return events.map(([type, fields]) => this.event(`response.${type}`, { ...place, ...fields }));
  }

  private event(type: string, fields: object): ServerEvent {
    return { name: type, data: { type, sequence_number: this.sequenceNumber++, ...fields } };
  }

  private finished(reply: FinishedReply): object {
    const status = statusOf(reply);
    const { promptTokens, completionTokens } = reply.usage;
    return {
      ...this.response(status),
      incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null,
      usage: {
        input_tokens: promptTokens,
        input_tokens_details: { cached_tokens: 0, cache_write_tokens: 0 },
        output_tokens: completionTokens,
        output_tokens_details: { reasoning_tokens: reply.reasoningTokens },
        total_tokens: promptTokens + completionTokens,
      },
      surecall: reply.report,
    };
  }

  private response(status: Status | "failed"): object {
    return {
      id: this.id,
      object: "response",
      created_at: this.created,
      status,
      model: this.model,
      output: [...this.output],
      error: null,
      incomplete_details: null,
      usage: null,
      truncation: "disabled",
      ...this.request.echo,
    };
  }
}

function statusOf({ finishReason }: FinishedReply): Status {
  return finishReason === "length" ? "incomplete" : "completed";
}
