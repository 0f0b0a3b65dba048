import type { AssistantMessage, Message, ToolCall } from "../../core/messages.ts";
import { contentText } from "../../core/messages.ts";
import { WaitingCalls } from "../../core/waiting-calls.ts";
import type { Origin } from "../../foreign/report.ts";
import { invalid } from "../errors.ts";
import type { Field } from "./field.ts";

export interface PastCall {
  readonly id: string | undefined;
  readonly name: string;
  readonly arguments: string;
}

interface Said {
  readonly text?: string | undefined;
  readonly reasoning?: string | undefined;
  readonly calls?: readonly PastCall[] | undefined;
}

/** The message or part that holds a text, and what was put before that text. */
interface Source {
  readonly field: Field;
  readonly heading?: string;
}

/** The path of a message of the request itself, or of one of its parts. */
const OWN_PATH = /^(?:messages|input)(?:\[(\d+)\](?:\.content(?:\[(\d+)\])?)?)?$/;

/** Claude Code's note to Anthropic. It changes with every request, so no cached prompt would match. */
const BILLING_LINE = /^x-anthropic-billing-header:.*[\r\n]*/gm;

/** Builds the messages of a request, and gives an id to each call and result that has none. */
export class History {
  private readonly messages: Message[] = [];
  private readonly origins: (Origin | undefined)[] = [];
  private waiting = new WaitingCalls<ToolCall>();
  private madeIds = 0;

  /** `joinsAnswers` is for a protocol that sends one turn of the assistant in several pieces. */
  constructor(private readonly options: { readonly joinsAnswers: boolean }) {}

  say(role: "system" | "developer" | "user", text: string, source?: Source): void {
    const kept = role === "user" ? text : text.replace(BILLING_LINE, "");
    if (kept !== "" || text === "") this.add({ role, content: (source?.heading ?? "") + kept }, source);
  }

  answer(said: Said): void {
    const message = this.openAnswer();
    if (said.text) message.content = joined(message.content, said.text);
    if (said.reasoning) message.reasoning_content = joined(message.reasoning_content, said.reasoning);
    for (const { id, ...called } of said.calls ?? []) {
      const call: ToolCall = { id: id ?? `unnamed:${this.madeIds++}`, type: "function", function: called };
      message.tool_calls ??= [];
      message.tool_calls.push(call);
      this.waiting.add(id, called.name, call);
    }
  }

  result(text: string, source: Source, id: string | undefined, name?: string): void {
    const call = this.waiting.take(id, name);
    const content = (source.heading ?? "") + text;
    this.add({ role: "tool", tool_call_id: call?.id ?? id ?? "", content }, source);
  }

  /** Takes the last message out if it is the assistant's text, for the reply to continue. */
  takePrefix(): string | undefined {
    const last = this.messages.at(-1);
    if (last?.role !== "assistant" || last.tool_calls) return undefined;
    this.messages.pop();
    return contentText(last.content);
  }

  finish(param: string): { messages: Message[]; origins: (Origin | undefined)[] } {
    if (this.messages.length === 0) throw invalid(param, "it must hold at least one message.");
    return { messages: this.messages, origins: this.origins };
  }

  private add(message: Message, source: Source | undefined): void {
    const [path, index = 0, part] = OWN_PATH.exec(source?.field.path ?? "") ?? [];
    const added = source?.heading?.length ?? 0;
    if (path)
      this.origins[this.messages.length] = {
        message: Number(index),
        ...(part && { part: Number(part) }),
        added,
      };
    this.messages.push(message);
  }

  private openAnswer(): AssistantMessage {
    const last = this.messages.at(-1);
    if (this.options.joinsAnswers && last?.role === "assistant") return last;
    const message: AssistantMessage = { role: "assistant" };
    this.messages.push(message);
    this.waiting = new WaitingCalls();
    return message;
  }
}

function joined(before: AssistantMessage["content"], text: string): string {
  return before ? `${before}\n${text}` : text;
}
