import type { Rules } from "../core/option-rules.ts";
import { LIST } from "../core/option-rules.ts";
import type { CallOf } from "../generator/functions.ts";
import { RESPOND_RULES, type RespondOptions } from "../generator/options.ts";
import type { Reply } from "../generator/results.ts";
import type { Infer } from "../schema/infer.ts";
import type { Schema } from "../schema/standard-schema.ts";
import type { Tool } from "../tools/tool.ts";
import { SETTINGS_RULES, type Settings } from "./settings.ts";

/** Text, unless there is an output schema. */
export type Answer<Output> = Output extends Schema ? Infer<Output> : string;

/** The result of `p.respond`, typed by its tools and its output schema. */
export type ProgramReply<Tools extends readonly Tool[], Output> = Reply<
  CallOf<Tools>,
  Output extends Schema ? Infer<Output> : undefined
>;

/** The options of `p.gen`. */
export interface GenOptions<Output extends Schema | undefined = Schema | undefined>
  extends Settings,
    Pick<RespondOptions<string, Output>, "output" | "think" | "stop" | "prefix"> {}

/** The options of `p.respond` and `p.answer`. */
export interface ReplyOptions<
  Tools extends readonly Tool[] = readonly Tool[],
  Output extends Schema | undefined = Schema | undefined,
> extends GenOptions<Output>,
    Pick<RespondOptions<Tools[number]["name"]>, "toolChoice" | "parallel" | "maxIdenticalCalls"> {
  readonly tools?: Tools | undefined;
}

const { output, think, stop, prefix, toolChoice, parallel, maxIdenticalCalls } = RESPOND_RULES;

export const GEN_RULES: Rules<GenOptions> = { ...SETTINGS_RULES, output, think, stop, prefix };
export const REPLY_RULES: Rules<ReplyOptions> = {
  ...GEN_RULES,
  toolChoice,
  parallel,
  maxIdenticalCalls,
  tools: LIST,
};
