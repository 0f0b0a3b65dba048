import type { ToolCall } from "../core/messages.ts";
import type { Delta } from "../generator/results.ts";
import type { FinishedReply, ReplyEvent } from "./protocol.ts";

/**
 * Decides when a stream may show a call. Clients run any call that they have whole, so the end of one is sent
 * only once the model is known to have written it, and nothing that the budget wrote is ever sent.
 */
export class CallGate {
  /** The call that is being sent, and how much of its arguments has gone out. */
  #open: { readonly id: string; readonly name: string; json: string; sent: number } | undefined;
  readonly #ended = new Set<string>();
  #isHolding: boolean;

  /** Without `streamCalls`, every call waits for the end of the reply. */
  constructor(streamCalls: boolean) {
    this.#isHolding = !streamCalls;
  }

  *pass(delta: Delta): Generator<ReplyEvent> {
    if (delta.type === "text" || delta.type === "reasoning") {
      yield delta;
      return;
    }
    this.#isHolding ||= delta.type === "rejected" || delta.isCut === true;
    if (delta.type === "rejected" || this.#isHolding) return;
    const open = this.#open;
    if (delta.type === "call") {
      // The model has gone on to another call, so it finished this one.
      if (open)
        yield* this.#end({
          id: open.id,
          type: "function",
          function: { name: open.name, arguments: open.json },
        });
      yield this.#begin(delta.id, delta.name);
    } else if (open) {
      // A brace may be the last, and the budget can still cut the markup that closes the call.
      const unsent = open.json.length - open.sent;
      const ready = ("}".repeat(unsent) + delta.delta).replace(/\}$/, "");
      open.json += delta.delta;
      open.sent += ready.length;
      if (ready !== "") yield { type: "arguments", delta: ready };
    }
  }

  *finish(reply: FinishedReply): Generator<ReplyEvent> {
    for (const call of reply.message.tool_calls ?? []) {
      if (this.#ended.has(call.id)) continue;
      if (this.#open?.id !== call.id) yield this.#begin(call.id, call.function.name);
      yield* this.#end(call);
    }
    yield { type: "done", reply };
  }

  #begin(id: string, name: string): ReplyEvent {
    this.#open = { id, name, json: "", sent: 0 };
    return { type: "call", id, name };
  }

  *#end(call: ToolCall): Generator<ReplyEvent> {
    yield { type: "arguments", delta: call.function.arguments.slice(this.#open?.sent) };
    yield { type: "call-end", call };
    this.#ended.add(call.id);
    this.#open = undefined;
  }
}

/** A whole reply as the events of a stream. */
export function* eventsOf(reply: FinishedReply): Generator<ReplyEvent> {
  const { reasoning_content: reasoning, content } = reply.message;
  if (reasoning) yield { type: "reasoning", delta: reasoning };
  if (content) yield { type: "text", delta: content };
  yield* new CallGate(false).finish(reply);
}
