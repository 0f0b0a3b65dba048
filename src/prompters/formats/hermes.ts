import type { TextFormat } from "./text-format.ts";

/** Hermes 2 Pro and 3, Qwen2.5, Qwen3 and QwQ. */
export const HERMES_FORMAT: TextFormat = {
  open: '<tool_call>\n{"name": "',
  beforeArguments: '", "arguments": ',
  close: "}\n</tool_call>",
  separator: '\n<tool_call>\n{"name": "',
};
