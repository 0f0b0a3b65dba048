/** A call in OpenAI's chat shape. `arguments` is JSON text. */
export interface ToolCall {
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

export interface ContentPart {
  type: "text";
  text: string;
}

export type Content = string | readonly ContentPart[];

export interface SystemMessage {
  role: "system" | "developer";
  content: Content;
}

export interface UserMessage {
  role: "user";
  content: Content;
}

export interface AssistantMessage {
  role: "assistant";
  content?: Content | null;
  reasoning_content?: string;
  tool_calls?: ToolCall[];
}

export interface ToolMessage {
  role: "tool";
  tool_call_id: string;
  content: Content;
}

export type Message = SystemMessage | UserMessage | AssistantMessage | ToolMessage;

/** A request: one user message as a string, or a whole history. */
export type Input = string | readonly Message[];

/** The parts of a message's content are joined by line breaks. A part that has no text is empty. */
export function contentText(content: Content | null | undefined): string {
  if (typeof content === "string") return content;
  return (content ?? []).map(({ text }) => (typeof text === "string" ? text : "")).join("\n");
}
