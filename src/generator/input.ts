import { InvalidArgumentError } from "../core/errors.ts";
import type { AssistantMessage, Input, Message } from "../core/messages.ts";
import { contentText } from "../core/messages.ts";
import { isObject } from "../core/option-rules.ts";

const NEED_CONTENT = ["user", "system", "developer"];

/** Checks the shape of a request. Which roles and parts it may hold is the prompter's to say. */
export function checkInput(input: Input): void {
  if (typeof input === "string") return;
  if (!Array.isArray(input))
    throw new InvalidArgumentError("The input must be a string or an array of messages.");
  for (const [index, message] of input.entries()) {
    const fault = faultIn(message);
    if (fault) throw new InvalidArgumentError(`Message ${index} ${fault}.`);
  }
}

/** The text of the user's latest message. */
export function lastRequest(input: Input): string {
  return contentText(asMessages(input).findLast(({ role }) => role === "user")?.content);
}

/** All that has been said, with the arguments of earlier calls. */
export function textsOf(input: Input): string[] {
  return asMessages(input).flatMap((message) => [
    contentText(message.content),
    ...((message.role === "assistant" && message.tool_calls) || []).map((call) => call.function.arguments),
  ]);
}

export function asMessages(input: Input): readonly Message[] {
  return typeof input === "string" ? [{ role: "user", content: input }] : input;
}

/** The name of each function that these messages call, in order. */
export function calledIn(messages: readonly Message[]): string[] {
  const calls = messages.flatMap((message) => (message.role === "assistant" && message.tool_calls) || []);
  return calls.map((call) => call.function.name);
}

function faultIn(message: Partial<AssistantMessage>): string | undefined {
  if (!isObject(message)) return "must be an object with a role and content";
  // Content is required here, or a message with its text under a wrong key would be read as empty.
  const content = NEED_CONTENT.includes(String(message.role)) ? message.content : (message.content ?? "");
  if (typeof content !== "string" && !(Array.isArray(content) && content.every(isObject))) {
    return "must have a string or an array of parts as its content";
  }
  const calls = message.tool_calls ?? [];
  const areCalls =
    Array.isArray(calls) &&
    calls.every(
      (call) =>
        typeof call?.function?.name === "string" && typeof (call.function.arguments ?? "") === "string",
    );
  return areCalls
    ? undefined
    : "must have tool_calls of the form { function: { name, arguments } }, with JSON text as arguments";
}
