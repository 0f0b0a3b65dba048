import type { TextFormat } from "./text-format.ts";

/** A tag, and then JSON that wraps the name and the arguments. */
const TAG_BEFORE_JSON = /^(?:<[^<>]+>|\[\w+\])(?=\s*\[?\{)/;

/**
 * How a trained model writes calls: `<tool_call>name{"key":"value"}`. The wrapper and the spaces are a third of a
 * short call, and each of their tokens costs time in training and in use. Any other format stays as it is.
 * What trained folders have learnt depends on this, so a change needs a new `TRAINED_FORMAT`.
 */
export function briefFormat(format: TextFormat): TextFormat {
  const tag = TAG_BEFORE_JSON.exec(format.open)?.[0];
  if (tag === undefined || format.arguments) return format;
  const { end, alternatives, openAfterText, ...rest } = format;
  return { ...rest, open: tag, beforeArguments: "", close: "", separator: tag, whitespace: "compact" };
}
