import { InvalidArgumentError, NothingToQuoteError } from "../../core/errors.ts";
import type { Input } from "../../core/messages.ts";
import { tokenizePrompt } from "../../engine/prompt-tokens.ts";
import type { ReplyShape } from "../../engine/script/reply-script.ts";
import { resolve, tokenizeMarkup } from "../../engine/tokenize.ts";
import type { Model } from "../../models/model.ts";
import type { Prompt, ReplyRequest } from "../../prompters/prompter.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { FunctionSet } from "../function-set.ts";
import { chosenName, DEFAULT_IDENTICAL_CALLS, type RespondOptions } from "../options.ts";
import { checkQuotable, tryQuoting } from "./quoting.ts";
import type { ListOptions } from "./repeated-items.ts";
import type { Request } from "./request.ts";

/** The options of a reply, as the prompter (`asked`) and the script (`shape`) take them. */
export interface Plan {
  readonly asked: ReplyRequest;
  readonly shape: ReplyShape & { readonly output: CheckedSchema | undefined };
  readonly think: boolean | number;
  readonly maxIdenticalCalls: number;
  readonly list: ListOptions;
  /** Whether the caller gets the call alone. Its opening markup then counts as prompt. */
  readonly isBareCall?: boolean;
}

export function planReply(functionSet: FunctionSet, options: RespondOptions & ListOptions): Plan {
  const { toolChoice: given = "auto", think = false, prefix = "", stop = [] } = options;
  const isMode = given === "auto" || given === "none" || given === "required";
  const toolChoice = isMode ? given : { name: String(typeof given === "string" ? given : chosenName(given)) };
  const isNamed = typeof toolChoice === "object";
  const mustCall = isNamed || toolChoice === "required";
  if (prefix !== "" && (mustCall || options.output !== undefined)) {
    throw new InvalidArgumentError(
      "A prefix starts a text reply, so it cannot go with output or a required call.",
    );
  }

  const names = isNamed
    ? [toolChoice.name]
    : mustCall
      ? functionSet.names()
      : toolChoice === "auto"
        ? functionSet.schemas.keys()
        : [];
  const functions = new Map(Array.from(names, (name) => [name, functionSet.parameters(name)]));
  const output = options.output === undefined || mustCall ? undefined : functionSet.answer(options.output);
  const parallel = !isNamed && (options.parallel ?? true);
  return {
    asked: { toolChoice, parallel, think: Boolean(think), output: output?.source.json },
    shape: {
      format: functionSet.format,
      functions,
      mustCall,
      parallel,
      output,
      stops: [stop].flat(),
      prefix,
      isAnswerOpen: prefix !== "" || (functions.size === 0 && !think),
    },
    think,
    maxIdenticalCalls: options.maxIdenticalCalls ?? DEFAULT_IDENTICAL_CALLS,
    list: options,
  };
}

/** Where the answer has nothing to quote yet, a call may still fetch it. */
export async function withQuotingAnswer(plan: Plan, request: Request): Promise<Plan> {
  const { shape } = plan;
  if (!shape.output?.hasQuotes) return plan;
  checkQuotable(request);
  const output = await tryQuoting(shape.output, request);
  if (!(output instanceof NothingToQuoteError)) return { ...plan, shape: { ...shape, output } };
  if (shape.functions.size === 0) throw output;
  return { ...plan, shape: { ...shape, output: undefined, mustCall: true } };
}

export function countPromptTokens(
  model: Model,
  functionSet: FunctionSet,
  input: Input,
  options: RespondOptions,
): number {
  const { parts, cue } = promptOf(model, functionSet, input, planReply(functionSet, options));
  return tokenizePrompt(model, ...parts).length + cue.length;
}

/** The prompt, and what stands between the reasoning and the reply. */
export function promptOf(
  model: Model,
  functionSet: FunctionSet,
  input: Input,
  { asked, shape, think }: Pick<Plan, "asked" | "shape" | "think">,
): { parts: Prompt[]; cue: number[] } {
  const { format, prefix } = shape;
  // A prompter opens the answer itself only where neither a call nor reasoning can come first.
  const begun = resolve(
    model,
    prefix !== "" && (think || shape.functions.size > 0) ? format.answerCue : "",
    prefix,
  );
  return {
    parts: [functionSet.prompt(input, undefined, asked), think ? format.thinkCue : begun],
    cue: think ? tokenizeMarkup(model, begun) : [],
  };
}
