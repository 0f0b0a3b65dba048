import type { JsonSchemaObject } from "../../core/json-schema.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { unsupported } from "../errors.ts";
import type { GenerationRequest } from "../protocol.ts";
import { EXTENSION_KEY, readExtension } from "../reading/extension.ts";
import type { Field } from "../reading/field.ts";
import { readBareSchema, readFormat } from "../reading/format.ts";
import { History } from "../reading/history.ts";
import { readMessage } from "../reading/message.ts";
import { type Parameters, settleParameters } from "../reading/parameters.ts";
import { readMaxTokens, readSampling, readStop, SAMPLING_KEYS } from "../reading/sampling.ts";
import { readTemplateVariables, readThinking, THINKING_KEYS } from "../reading/thinking.ts";
import { readTools, type Tools } from "./read-tools.ts";

export interface ChatRequest extends GenerationRequest {
  readonly style: Tools["style"];
  readonly includeUsage: boolean;
}

const BUDGET_KEYS = [
  "max_completion_tokens",
  "max_tokens",
  "max_output_tokens",
  "max_new_tokens",
  "n_predict",
  "num_predict",
];

const PARAMETERS: Parameters = {
  read: [
    ...["messages", "continue_final_message", "add_generation_prompt", "stream", "stream_options"],
    ...["tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"],
    ...["response_format", "json_schema", "guided_json", "structured_outputs", "stop", "stop_sequences"],
    ...[...BUDGET_KEYS, ...SAMPLING_KEYS, ...THINKING_KEYS, EXTENSION_KEY],
  ],
  refused: {
    n: ["1", "0"],
    logprobs: ["false", "0"],
    top_logprobs: ["0"],
    modalities: ['["text"]', "[]"],
    audio: [],
    moderation: [],
    // Other servers' constraints. A reply that passed over one could break it.
    grammar: [],
    guided_grammar: [],
    guided_regex: [],
    guided_choice: ["[]"],
    regex: [],
    ebnf: [],
  },
};

/** Reads the body of a chat completion. Throws an `ApiError` that names the parameter at fault. */
export function readRequest(given: Field, warn: Warn): ChatRequest {
  const body = settleParameters(given, PARAMETERS, warn);
  const { style, tools, toolChoice } = readTools(body, warn);
  const history = new History({ joinsAnswers: false });
  for (const message of body.at("messages").items()) readMessage(message, history, warn);
  const prefix = continuesLastMessage(body) ? history.takePrefix() : undefined;
  const budget = BUDGET_KEYS.map((key) => body.at(key)).find(readMaxTokens) ?? body.at("max_tokens");
  const maxTokens = readMaxTokens(budget);
  return {
    style,
    tools,
    toolChoice,
    ...history.finish("messages"),
    templateVariables: readTemplateVariables(body, warn),
    stream: body.at("stream").optional?.boolean() ?? false,
    includeUsage: body.at("stream_options").optional?.at("include_usage").optional?.boolean() ?? false,
    options: {
      ...readSampling(body, warn),
      ...readExtension(body),
      maxTokens,
      prefix,
      think: readThinking(body, maxTokens),
      parallel: (body.at("parallel_tool_calls").optional?.boolean() ?? true) && style === "tools",
      output: readGuidedJson(body) ?? readFormat(body.at("response_format")),
      stop: readStop(body.first("stop", "stop_sequences")),
    },
    params: {
      messages: "messages",
      tools: style,
      toolChoice: style === "tools" ? "tool_choice" : "function_call",
      maxTokens: budget.path,
      output: "response_format",
    },
  };
}

/** vLLM and SGLang have two switches for it. DeepSeek, Mistral and Kimi mark the message itself. */
function continuesLastMessage(body: Field): boolean {
  return (
    body.at("continue_final_message").optional?.boolean() === true ||
    body.at("add_generation_prompt").optional?.boolean() === false ||
    body.at("messages").items().at(-1)?.first("prefix", "partial").value === true
  );
}

/** A schema where llama.cpp or vLLM takes it. */
function readGuidedJson(body: Field): JsonSchemaObject | undefined {
  const structured = body.at("structured_outputs").optional;
  const other = structured?.first("regex", "choice", "grammar", "structural_tag").optional;
  if (other) throw unsupported(other.path, "only a JSON Schema can constrain the reply.");
  if (structured?.at("json_object").value === true) return { type: "object" };
  return readBareSchema(structured?.at("json").optional ?? body.first("json_schema", "guided_json"));
}
