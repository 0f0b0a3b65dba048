// OpenAI's format for fine-tuning: a conversation, with an example for each turn of the assistant.

import type { BareSchema } from "../../batch/bare-schema.ts";
import { stringifyExactJson } from "../../core/exact-json.ts";
import { type AssistantMessage, contentText, type Message } from "../../core/messages.ts";
import { checkInput } from "../../generator/input.ts";
import { EvalSetError } from "../errors.ts";
import type { Draft } from "./draft.ts";

export function chatDrafts(given: readonly unknown[], schema: BareSchema | undefined): Draft[] {
  const messages = given.map(asMessage);
  checkInput(messages);
  const turns = [...messages.keys()].filter(
    (index) => messages[index].role === "assistant" && Object(given[index]).weight !== 0,
  );
  // A greeting answers no request.
  const asked = messages.findIndex(({ role }) => role === "user");
  if (asked < 0) throw new EvalSetError("it has no message of the user");
  return turns
    .filter((index) => index > asked)
    .map((index, _, all) => ({
      input: messages.slice(0, index),
      part: all.length > 1 ? `message ${index}` : undefined,
      ...replyOf(messages[index] as AssistantMessage, schema),
    }));
}

/** For a schema, the text of a reply is its JSON. */
export function replyOf(
  { content, tool_calls }: AssistantMessage,
  schema: BareSchema | undefined,
): Pick<Draft, "calls" | "reply"> {
  const reply = contentText(content);
  if (!schema || tool_calls?.length) return { calls: tool_calls ?? [], reply };
  return {
    calls: [{ name: schema.definition.name, arguments: schema.isWrapped ? `{"value":${reply}}` : reply }],
  };
}

/** Turns the older `function_call` and role `function` into today's form, and gives each call an id. */
function asMessage(given: unknown, index: number, all: readonly unknown[]): Message {
  const { weight, function_call, tool_calls, ...message } = Object(given);
  if (message.role === "function") {
    const call = all.findLastIndex((each, at) => at < index && Object(each).role === "assistant");
    return { role: "tool", tool_call_id: idOf(call, 0), content: message.content };
  }
  const calls = tool_calls ?? (function_call ? [{ function: function_call }] : undefined);
  if (!Array.isArray(calls)) return calls === undefined ? message : { ...message, tool_calls: calls };
  const whole = calls.map((call, at) => {
    const { name, arguments: value = {} } = Object(call?.function);
    const text = typeof value === "string" ? value : stringifyExactJson(value);
    return { id: call?.id ?? idOf(index, at), type: "function", function: { name, arguments: text } };
  });
  return whole.length > 0 ? { ...message, tool_calls: whole } : message;
}

/** Nine letters and digits, which suits every chat template. */
function idOf(message: number, call: number): string {
  return `c${String(message * 1000 + call).padStart(8, "0")}`;
}
