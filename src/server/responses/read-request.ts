import type { Warn } from "../../tools/foreign-functions.ts";
import type { GenerationRequest } from "../protocol.ts";
import { EXTENSION_KEY, readExtension } from "../reading/extension.ts";
import type { Field } from "../reading/field.ts";
import { readFormat } from "../reading/format.ts";
import { type Parameters, settleParameters } from "../reading/parameters.ts";
import { readMaxTokens, readSampling, readStop, SAMPLING_KEYS } from "../reading/sampling.ts";
import { readTemplateVariables, readThinking, THINKING_KEYS } from "../reading/thinking.ts";
import type { ResponseMemory } from "./memory.ts";
import { gatherItems, itemType, readItems } from "./read-input.ts";
import { type OfferedTool, readTools } from "./read-tools.ts";

export interface ResponseRequest extends GenerationRequest {
  readonly tools: readonly OfferedTool[];
  /** The history to remember, without the instructions. Undefined under `store: false`. */
  readonly stored: readonly unknown[] | undefined;
  /** Whether the client reads reasoning from an item's `summary`, and not its `content`. */
  readonly wantsSummary: boolean;
  /** The parameters that a response repeats. */
  readonly echo: object;
}

/** With the value that a response gives where the request has none. */
const ECHOED = {
  instructions: null,
  max_output_tokens: null,
  metadata: {},
  parallel_tool_calls: true,
  previous_response_id: null,
  reasoning: { effort: null, summary: null },
  store: true,
  temperature: 0,
  text: { format: { type: "text" } },
  tool_choice: "auto",
  tools: [],
  top_p: 1,
};

const PARAMETERS: Parameters = {
  read: [
    ...[
      "input",
      "include",
      "stream",
      "stream_options",
      "stop",
      "max_tokens",
      "response_format",
      "truncation",
    ],
    ...[...Object.keys(ECHOED), ...SAMPLING_KEYS, ...THINKING_KEYS, EXTENSION_KEY],
  ],
  refused: { background: ["false"], top_logprobs: ["0"], conversation: [], prompt: [], moderation: [] },
};

/** Reads the body of a response or of a count. Throws an `ApiError` that names the parameter at fault. */
export function readRequest(given: Field, memory: ResponseMemory, warn: Warn): ResponseRequest {
  const body = settleParameters(given, PARAMETERS, warn);
  const items = gatherItems(body, memory);
  const holders = [body, ...items.filter((item) => itemType(item) === "additional_tools")];
  const listed = holders.flatMap((holder) => holder.at("tools").optional?.items() ?? []);
  const maxTokens = readMaxTokens(body.first("max_output_tokens", "max_tokens"));
  const reasoning = body.at("reasoning");
  if (body.at("truncation").value === "auto")
    warn('The parameter "truncation" is ignored: a prompt is never cut.');
  return {
    ...readTools(listed, body.at("tool_choice"), warn),
    ...readItems(body.at("instructions").optional?.string(), items, warn).finish("input"),
    templateVariables: readTemplateVariables(body, warn),
    stream: body.at("stream").optional?.boolean() ?? false,
    stored: body.at("store").optional?.boolean() === false ? undefined : items.map(({ value }) => value),
    wantsSummary: reasoning.isObject && reasoning.first("summary", "generate_summary").isGiven,
    echo: Object.fromEntries(
      Object.entries(ECHOED).map(([key, fallback]) => [key, body.at(key).value ?? fallback]),
    ),
    options: {
      ...readSampling(body, warn),
      ...readExtension(body),
      maxTokens,
      think: readThinking(body, maxTokens),
      parallel: body.at("parallel_tool_calls").optional?.boolean(),
      output: readFormat(body.at("text").optional?.at("format").optional ?? body.at("response_format")),
      stop: readStop(body.at("stop")),
    },
    params: {
      messages: "input",
      tools: "tools",
      toolChoice: "tool_choice",
      maxTokens: "max_output_tokens",
      output: "text.format",
    },
  };
}
