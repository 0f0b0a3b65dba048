import type { Message } from "../../core/messages.ts";
import { FunctionSet } from "../../generator/function-set.ts";
import type { RespondOptions } from "../../generator/options.ts";
import type { ReplyOptions } from "../generation-options.ts";
import { modelOf, type Settings } from "../settings.ts";

export interface ModelRequest {
  readonly messages: readonly Message[];
  readonly options: ReplyOptions;
}

/** The options that shape one reply. Unlike settings, they are never inherited. */
export function replyControls(options: ReplyOptions): Omit<RespondOptions, "output"> {
  const { toolChoice, parallel, maxIdenticalCalls, think, stop, prefix } = options;
  return { toolChoice, parallel, maxIdenticalCalls, think, stop, prefix };
}

/** A structured answer must fill its whole reply, so a prefix goes into an assistant message before it. */
export function withPrefixAsMessage(request: ModelRequest): ModelRequest {
  const { prefix, ...options } = request.options;
  if (!prefix || options.output === undefined) return request;
  return { messages: [...request.messages, { role: "assistant", content: prefix }], options };
}

/** All the tools in `options`, which have been shortlisted already. */
export async function offerOf({ tools = [] }: ReplyOptions, settings: Settings): Promise<FunctionSet> {
  return FunctionSet.of(tools, await modelOf(settings), settings);
}
