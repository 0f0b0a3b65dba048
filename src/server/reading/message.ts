// One message in any protocol's spelling. Clients mix them, as when Anthropic's blocks come to chat completions.

import type { Warn } from "../../tools/foreign-functions.ts";
import { unsupported } from "../errors.ts";
import { reasoningInSignature } from "../signature.ts";
import {
  partsOf,
  readArguments,
  readId,
  readPart,
  readResult,
  readText,
  TEXT_PARTS,
  typeOf,
} from "./content.ts";
import type { Field } from "./field.ts";
import type { History, PastCall } from "./history.ts";

const ROLES = ["system", "developer", "user", "assistant", "tool", "function"] as const;
/** Gemini's, Llama's and LangChain's names. */
const OTHER_ROLES = new Map<unknown, (typeof ROLES)[number]>([
  ["model", "assistant"],
  ["ipython", "tool"],
  ["human", "user"],
  ["ai", "assistant"],
]);

const REASONING_KEYS = [
  ...["reasoning_content", "reasoningContent", "reasoning", "reasoning_text", "reasoning_details"],
  ...["thinking", "thinking_blocks"],
];
const REASONING_PARTS = ["thinking", "reasoning", "redacted_thinking"];
const CALL_PARTS = ["tool_use", "tool_call", "function_call"];

/** Unknown keys pass, since clients send back whole replies with additions such as `parsed`. */
export function readMessage(message: Field, history: History, warn: Warn): void {
  const role = OTHER_ROLES.get(message.at("role").value) ?? message.at("role").oneOf(...ROLES);
  if (role === "assistant") {
    readAssistant(message, history, warn);
    return;
  }
  const content = message.at("content");
  const name = message.first("name", "tool_name").optional?.string();
  // Chat templates have no place for a speaker's name.
  const heading = name ? `${name}: ` : "";
  if (role === "user") readUser(message, heading, history, warn);
  else if (role === "system" || role === "developer") history.say(role, heading + readText(content));
  else
    history.result(
      readResult(content, warn),
      { field: message },
      readId(message.first("tool_call_id", "toolCallId")),
      name,
    );
}

/** Results come first, wherever they stand, since a template takes them only right after their calls. */
function readUser(message: Field, heading: string, history: History, warn: Warn): void {
  const parts = partsOf(message.at("content").orEmpty);
  const results = parts.filter((part) => typeOf(part) === "tool_result");
  for (const result of results) {
    const text = readResult(result.at("content"), warn);
    const isError = result.at("is_error").value === true && !/^error\b/i.test(text);
    history.result(
      text,
      { field: result, heading: isError ? "Error: " : "" },
      readId(result.at("tool_use_id")),
    );
  }
  const texts = parts.filter((part) => typeOf(part) !== "tool_result").map(readPart);
  if (texts.length > 0 || results.length === 0)
    history.say("user", texts.join("\n"), { field: message, heading });
}

function readAssistant(message: Field, history: History, warn: Warn): void {
  if (message.at("audio").isGiven) throw unsupported(message.at("audio").path, "the model reads only text.");
  const content = message.first("content", "refusal");
  const texts: string[] = [];
  const thoughts: unknown[] = [];
  const callParts: Field[] = [];
  for (const part of content.isGiven ? partsOf(content) : []) {
    const type = typeOf(part);
    if (REASONING_PARTS.includes(type)) thoughts.push(part.value);
    else if (CALL_PARTS.includes(type)) callParts.push(part);
    else if (type !== "refusal" && !TEXT_PARTS.includes(type))
      warn(`The assistant's parts of the type ${JSON.stringify(type)} are ignored.`);
    // Go's clients leave the key out where a text is empty.
    else if (!part.isObject || part.first("text", "refusal").isGiven) texts.push(readPart(part));
  }
  const listed = listedCalls(message);
  history.answer({
    text: texts.join("\n"),
    // A client may send the same reasoning under more than one name, and the same calls in both places.
    reasoning: [...REASONING_KEYS.map((key) => message.at(key).value), thoughts]
      .map(reasoningIn)
      .find(Boolean),
    calls: (listed.length > 0 ? listed : callParts).map(readCall),
  });
}

function listedCalls(message: Field): Field[] {
  const listed = message.first("tool_calls", "toolCalls");
  const calls = listed.isObject || !listed.isGiven ? [listed] : listed.items();
  return [...calls, message.at("function_call")].filter(({ isGiven, isEmpty }) => isGiven && !isEmpty);
}

function readCall(call: Field): PastCall {
  const called = call.first("function", "custom").optional ?? call;
  return {
    id: readId(call.at(call.at("type").value === "function_call" ? "call_id" : "id")),
    name: called.at("name").orEmpty.string(),
    arguments: readArguments(called.first("arguments", "args", "input", "parameters")),
  };
}

/** Text, or blocks that hold text. Another server's encrypted reasoning has none. */
function reasoningIn(value: unknown): string {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value : "";
  if (Array.isArray(value)) return value.map(reasoningIn).filter(Boolean).join("\n");
  const { text, thinking, reasoning, content, summary, signature } = value as Record<string, unknown>;
  return reasoningIn(text ?? thinking ?? reasoning ?? content ?? summary) || reasoningInSignature(signature);
}
