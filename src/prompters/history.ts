import { InvalidArgumentError } from "../core/errors.ts";
import type { Content, Input, Message } from "../core/messages.ts";
import { contentText } from "../core/messages.ts";
import { WaitingCalls } from "../core/waiting-calls.ts";
import { numberedId } from "./formats/placeholders.ts";
import type { WrittenCall } from "./formats/write-calls.ts";
import { reportResult } from "./generic/wording.ts";

export interface PastCall extends WrittenCall {
  /** Nine letters and digits, which every template accepts. */
  readonly id: string;
  readonly result?: string | undefined;
}

/** A message in normal form. Results sit with their calls, since most templates pair them by position. */
export interface ChatTurn {
  readonly role: "system" | "user" | "assistant";
  readonly text: string;
  readonly reasoning?: string | undefined;
  readonly calls?: readonly PastCall[] | undefined;
}

const PORTABLE_ID = /^[A-Za-z0-9]{9}$/;

export function readHistory(input: Input): ChatTurn[] {
  if (typeof input === "string") return [{ role: "user", text: input }];
  const turns: ChatTurn[] = [];
  const names = new Map<string, string>();
  let waiting = new WaitingCalls<{ result?: string | undefined }>();
  let callCount = 0;

  for (const [index, message] of input.entries()) {
    checkParts(message.content);
    const text = contentText(message.content);
    if (message.role !== "tool") waiting = new WaitingCalls();
    switch (message.role) {
      case "system":
      case "developer":
        turns.push({ role: "system", text });
        break;
      case "user":
        turns.push({ role: "user", text });
        break;
      case "assistant": {
        const calls = (message.tool_calls ?? []).map(({ id, function: called }): PastCall => {
          names.set(id, called.name);
          callCount++;
          const call: PastCall = {
            // Counted from the start, so that a longer history keeps its cached prefix.
            id: PORTABLE_ID.test(id ?? "") ? id : numberedId(callCount),
            name: called.name,
            arguments: called.arguments?.trim() || "{}",
          };
          waiting.add(id, called.name, call);
          return call;
        });
        turns.push({ role: "assistant", text, reasoning: message.reasoning_content, calls });
        break;
      }
      case "tool": {
        const call = waiting.take(message.tool_call_id);
        if (call) call.result = text;
        // A result that came late, or whose call was cut from the history, has no place in a template.
        else turns.push({ role: "user", text: reportResult(text, names.get(message.tool_call_id)) });
        break;
      }
      default:
        throw new InvalidArgumentError(
          `Message ${index} has the role ${JSON.stringify((message as Message).role)}. ` +
            "The roles are system, developer, user, assistant and tool.",
        );
    }
  }
  return turns;
}

function checkParts(content: Content | null | undefined): void {
  for (const { type, text } of typeof content === "string" ? [] : (content ?? [])) {
    if (type !== "text")
      throw new InvalidArgumentError(
        `Only text can be put in a prompt, not ${JSON.stringify(type)} content.`,
      );
    if (typeof (text ?? "") !== "string")
      throw new InvalidArgumentError(
        "Only text can be put in a prompt, and the `text` of a part is no string.",
      );
  }
}
