// Room is the tokens of the context that are left after a prompt and after what is set aside for its reply.
// It is negative where they do not fit.

import type { Message } from "../../core/messages.ts";
import { once } from "../../core/once.ts";
import { checkInput } from "../../generator/input.ts";
import { PreparedRequest } from "../../generator/prepared-request.ts";
import { countOrEstimate } from "../../generator/prompt-size.ts";
import type { ReplyOptions } from "../generation-options.ts";
import { mergeSettings } from "../settings.ts";
import { type ModelRequest, offerOf, replyControls, withPrefixAsMessage } from "./model-request.ts";
import type { Scope } from "./scope.ts";
import { shortlistTools } from "./shortlist-tools.ts";

/** The shares of the context that are set aside for a reply: with no `maxTokens`, and at most. */
const USUAL_REPLY_SHARE = 1 / 8;
const MAX_REPLY_SHARE = 1 / 4;

export interface Meter {
  /** The tokens that are set aside for the reply. */
  readonly reserve: number;
  roomWith(messages: readonly Message[]): number;
}

/** Measures prompts that have these options, with all of their tools. */
export async function meterFor(scope: Scope, options: ReplyOptions): Promise<Meter> {
  const settings = mergeSettings(scope.settings, options);
  const offered = await offerOf(options, settings);
  const { contextSize } = offered.compiler.model;
  const { maxTokens = contextSize * (options.think ? MAX_REPLY_SHARE : USUAL_REPLY_SHARE) } = settings;
  const reserve = Math.ceil(Math.min(maxTokens, contextSize * MAX_REPLY_SHARE));
  return {
    reserve,
    roomWith(messages) {
      const request = withPrefixAsMessage({ messages, options });
      const asked = { ...replyControls(request.options), output: options.output };
      const prepared = new PreparedRequest(offered, request.messages, asked);
      return contextSize - reserve - countOrEstimate(() => prepared.countTokens());
    },
  };
}

/**
 * For hooks: the room if a request had other messages. A request that has no model yet, or that cannot be
 * prompted, has no limit here. Its generation then throws the error, which would otherwise be blamed on a plugin.
 */
export function roomForHook(
  scope: Scope,
  { messages, options }: ModelRequest,
): (messages: readonly Message[]) => Promise<number> {
  const meter = once(async () =>
    meterFor(scope, { ...options, tools: await shortlistTools(scope, messages, options) }),
  );
  return async (others) => {
    checkInput(others);
    try {
      return (await meter()).roomWith(others);
    } catch {
      return Number.POSITIVE_INFINITY;
    }
  };
}
