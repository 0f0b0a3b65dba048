import type { TextFormat } from "./text-format.ts";

/** Llama 3.1 to 3.3: the whole reply is one bare JSON object, so there is no separator. */
export const LLAMA3_FORMAT: TextFormat = {
  open: '{"name": "',
  beforeArguments: '", "parameters": ',
  close: "}",
};
