import type { ToolCall } from "../core/messages.ts";
import type { Delta } from "../generator/results.ts";
import type { FinishedReply, ReplyEvent } from "./protocol.ts";

export interface GateOptions {
  /** Without it, every call waits for the end of the reply. */
  readonly streamCalls: boolean;
  /** Where the text is a structured answer: whether it is sent as it is written, or at the end. */
  readonly answer?: "streamed" | "held" | undefined;
}

/**
 * Decides when a stream may show a call. Clients run any call that they have whole, so the end of one is sent
 * only once the model is known to have written it, and nothing that the budget wrote is ever sent.
 * A structured answer waits too, since clients parse whatever text they have, even beside a refusal.
 */
export class CallGate {
  /** The call that is being sent, and how much of its arguments has gone out. */
  private open: { readonly id: string; readonly name: string; json: string; sent: number } | undefined;
  private readonly ended = new Set<string>();
  private isHolding: boolean;
  private heldText = "";
  private hasSentText = false;
  private isOpenRejected = false;

  constructor(private readonly options: GateOptions) {
    this.isHolding = !options.streamCalls;
  }

  *pass(delta: Delta): Generator<ReplyEvent> {
    if (delta.type === "reasoning") yield delta;
    else if (delta.type === "text") yield* this.passText(delta.delta);
    else if (delta.type === "rejected") this.isOpenRejected ||= delta.id === this.open?.id;
    else yield* this.passCall(delta);
  }

  *finish(reply: FinishedReply): Generator<ReplyEvent> {
    const { refusal, message } = reply;
    const calls = (message.tool_calls ?? []).filter(({ id }) => !this.ended.has(id));
    if (this.isOpenRejected || (refusal !== undefined && this.hasSentText)) {
      yield { type: "withdraw", reply };
      this.open = undefined;
    }
    if (calls.length > 0 && calls[0].id === this.open?.id) yield* this.end(calls.shift() as ToolCall);
    // A call that is still open was cut, and whatever followed it would close it.
    if (!this.open) {
      if (refusal !== undefined) yield { type: "refusal", delta: refusal };
      else yield* this.releaseText();
    }
    for (const call of calls) {
      yield this.begin(call.id, call.function.name);
      yield* this.end(call);
    }
    yield { type: "done", reply };
  }

  private *passText(delta: string): Generator<ReplyEvent> {
    const { answer } = this.options;
    // It stays one piece behind, since the last may tell of a rejected call and so be a refusal.
    if (answer === "streamed") yield* this.releaseText();
    this.heldText += delta;
    if (!answer && !this.open) yield* this.releaseText();
  }

  private *releaseText(): Generator<ReplyEvent> {
    if (this.heldText === "") return;
    yield { type: "text", delta: this.heldText };
    this.heldText = "";
    this.hasSentText = true;
  }

  private *passCall(delta: Extract<Delta, { type: "call" | "arguments" }>): Generator<ReplyEvent> {
    this.isHolding ||= this.isOpenRejected || delta.isCut === true || this.heldText !== "";
    if (this.isHolding) return;
    const open = this.open;
    if (delta.type === "call") {
      // The model has gone on to another call, so it finished this one.
      if (open)
        yield* this.end({
          id: open.id,
          type: "function",
          function: { name: open.name, arguments: open.json },
        });
      yield this.begin(delta.id, delta.name);
    } else if (open) {
      // A brace may be the last, and the budget can still cut the markup that closes the call.
      const unsent = open.json.length - open.sent;
      const ready = ("}".repeat(unsent) + delta.delta).replace(/\}$/, "");
      open.json += delta.delta;
      open.sent += ready.length;
      if (ready !== "") yield { type: "arguments", delta: ready };
    }
  }

  private begin(id: string, name: string): ReplyEvent {
    this.open = { id, name, json: "", sent: 0 };
    return { type: "call", id, name };
  }

  private *end(call: ToolCall): Generator<ReplyEvent> {
    yield { type: "arguments", delta: call.function.arguments.slice(this.open?.sent) };
    yield { type: "call-end", call };
    this.ended.add(call.id);
    this.open = undefined;
  }
}

/** A whole reply as the events of a stream. */
export function* eventsOf(reply: FinishedReply): Generator<ReplyEvent> {
  const { reasoning_content: reasoning, content } = reply.message;
  if (reasoning) yield { type: "reasoning", delta: reasoning };
  if (content) yield { type: "text", delta: content };
  yield* new CallGate({ streamCalls: false }).finish(reply);
}
