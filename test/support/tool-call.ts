import type { ToolCall } from "../../src/index.ts";

/** A string stands for the arguments as written. */
export function toolCall(name: string, args: object | string = {}): ToolCall {
  const written = typeof args === "string" ? args : JSON.stringify(args);
  return { id: "call00001", type: "function", function: { name, arguments: written } };
}
