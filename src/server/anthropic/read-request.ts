import { EFFORTS } from "../../foreign/reasoning-effort.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { ApiError } from "../errors.ts";
import type { GenerationRequest } from "../protocol.ts";
import { readText } from "../reading/content.ts";
import { EXTENSION_KEY, readExtension } from "../reading/extension.ts";
import type { Field } from "../reading/field.ts";
import { readFormat } from "../reading/format.ts";
import { History } from "../reading/history.ts";
import { readMessage } from "../reading/message.ts";
import { type Parameters, settleParameters } from "../reading/parameters.ts";
import { readMaxTokens, readSampling, readStop, SAMPLING_KEYS } from "../reading/sampling.ts";
import { readTemplateVariables, readThinking, THINKING_KEYS } from "../reading/thinking.ts";
import { leaveOutHosted, readChoice, readFunction, toolType } from "../reading/tools.ts";

export interface MessageRequest extends GenerationRequest {
  /** Clients read the answer from the first block, so reasoning that they did not ask for is not sent. */
  readonly thinking: "shown" | "omitted" | undefined;
}

const PARAMETERS: Parameters = {
  read: [
    ...["system", "messages", "tools", "tool_choice", "output_config", "output_format"],
    ...["max_tokens", "stop_sequences", "stream", ...SAMPLING_KEYS, ...THINKING_KEYS, EXTENSION_KEY],
  ],
  refused: { compaction: [], resumption: [] },
};

/** Reads the body of a message or of a count. Throws an `ApiError` that names the parameter at fault. */
export function readRequest(given: Field, warn: Warn): MessageRequest {
  // On this code, the SDK's tool runner goes on without a thread, and sends whole histories.
  if (given.at("thread").isGiven) {
    throw new ApiError(
      400,
      "thread_unsupported_request",
      "This server holds no threads. Send all messages.",
      "thread",
    );
  }
  const body = settleParameters(given, PARAMETERS, warn);
  const history = new History({ joinsAnswers: true });
  const system = body.at("system").isGiven ? readText(body.at("system")) : "";
  if (system !== "") history.say("system", system);
  for (const message of body.at("messages").items()) readMessage(message, history, warn);
  // In this API a last message of the assistant is always the start of the reply.
  const prefix = history.takePrefix();
  const maxTokens = readMaxTokens(body.at("max_tokens"));
  const config = body.at("output_config").optional;
  const format = config?.at("format").optional ?? body.at("output_format");
  const think = readThinking(body, maxTokens, config?.at("effort").optional?.oneOf(...EFFORTS));
  const [choice, thinking] = [body.at("tool_choice"), body.at("thinking")];
  const isOmitted = thinking.isObject && thinking.at("display").value === "omitted";
  const request: MessageRequest = {
    tools: (body.at("tools").optional?.items() ?? []).flatMap((tool) =>
      ["custom", "function"].includes(toolType(tool)) ? readFunction(tool) : leaveOutHosted(tool, warn),
    ),
    toolChoice: readChoice(choice),
    ...history.finish("messages"),
    templateVariables: readTemplateVariables(body, warn),
    stream: body.at("stream").optional?.boolean() ?? false,
    thinking: think ? (isOmitted ? "omitted" : "shown") : undefined,
    options: {
      ...readSampling(body, warn),
      ...readExtension(body),
      maxTokens,
      prefix,
      think,
      parallel: !(choice.isObject && choice.at("disable_parallel_tool_use").optional?.boolean()),
      output: readFormat(format),
      stop: readStop(body.at("stop_sequences")),
    },
    params: {
      messages: "messages",
      tools: "tools",
      toolChoice: "tool_choice",
      maxTokens: "max_tokens",
      output: config ? "output_config.format" : "output_format",
    },
  };
  return body.at("max_tokens").value === 0 ? onlyReading(request) : request;
}

/** Fills the cache with the prompt. Nothing is written, so no part of a reply can be required. */
function onlyReading(request: MessageRequest): MessageRequest {
  return {
    ...request,
    toolChoice: request.toolChoice === "none" ? "none" : "auto",
    options: { ...request.options, maxTokens: 0, think: false, output: undefined },
  };
}
