import { stringifyExactJson } from "../../core/exact-json.ts";
import type { Message } from "../../core/messages.ts";
import { contentText } from "../../core/messages.ts";

/** A string as it is, and anything else as JSON. */
export function asText(value: unknown): string {
  if (typeof value === "string") return value;
  return value === undefined ? "" : stringifyExactJson(value);
}

export function isSystem({ role }: Message): boolean {
  return role === "system" || role === "developer";
}

/** Adds paragraphs to the opening system message, since many templates allow only that one. */
export function withSections(messages: readonly Message[], sections: readonly string[]): readonly Message[] {
  if (sections.length === 0) return messages;
  return withSystem(messages, [systemOf(messages), ...sections].filter(Boolean).join("\n\n"));
}

/** The text of the opening system message, which is empty if there is none. */
export function systemOf(messages: readonly Message[]): string {
  return hasSystem(messages) ? contentText(messages[0].content) : "";
}

export function withSystem(messages: readonly Message[], content: string): readonly Message[] {
  return [{ role: "system", content }, ...messages.slice(hasSystem(messages) ? 1 : 0)];
}

function hasSystem(messages: readonly Message[]): boolean {
  return messages.length > 0 && isSystem(messages[0]);
}

/** Formats messages for debug output. */
export function transcript(messages: readonly Message[]): string {
  const lines = messages.map((message) => {
    const calls = message.role === "assistant" ? (message.tool_calls ?? []) : [];
    const written = calls.map((call) => `${call.function.name}(${call.function.arguments})`);
    return `${message.role}: ${[contentText(message.content), ...written].filter(Boolean).join(" ")}`;
  });
  return lines.join("\n");
}
