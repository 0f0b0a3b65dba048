import type { TextFormat } from "./text-format.ts";

// Templates also write each earlier call's id. New calls get theirs from the generator instead.

/** Tekken tokenizers before version 11, such as Nemo's: one JSON array holds the calls. */
export const MISTRAL_ARRAY_FORMAT: TextFormat = {
  open: '[TOOL_CALLS][{"name": "',
  beforeArguments: '", "arguments": ',
  close: "}",
  separator: ', {"name": "',
  end: "]",
};

/** SentencePiece tokenizers, such as that of Mistral 7B v0.3, put a space before the array. */
export const MISTRAL_SPACED_ARRAY_FORMAT: TextFormat = {
  ...MISTRAL_ARRAY_FORMAT,
  open: '[TOOL_CALLS] [{"name": "',
};

/** Version 11 and later, such as Mistral Small 3.2 and Ministral 3: control tokens frame the name. */
export const MISTRAL_ARGS_FORMAT: TextFormat = {
  open: "[TOOL_CALLS]",
  beforeArguments: "[ARGS]",
  close: "",
  separator: "[TOOL_CALLS]",
};
