import { InvalidArgumentError, NothingToQuoteError } from "../../core/errors.ts";
import type { Input } from "../../core/messages.ts";
import type { ReplyShape } from "../../engine/script/reply-script.ts";
import { resolve, tokenizeMarkup } from "../../engine/tokenize.ts";
import type { Prompt, ReplyRequest } from "../../prompters/prompter.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { FunctionSet } from "../function-set.ts";
import { chosenName, type RespondOptions } from "../options.ts";
import { checkQuotable, tryQuoting } from "./quoting.ts";
import type { MaxCopies } from "./repeated-items.ts";
import { ReplyPrompt } from "./reply-prompt.ts";
import type { ActiveRequest } from "./request.ts";
import { autoChoice, learntAnswer, ownSchema, withheldFunctions } from "./trained.ts";

/** What the library's own callers can add to the public options of a reply. */
export interface ReplyExtras {
  /** The option `output`, compiled ahead. */
  readonly output?: CheckedSchema | undefined;
  readonly maxCopies?: MaxCopies | undefined;
  /** Whether the caller gets the call alone. Its opening markup then counts as prompt, and a problem is thrown. */
  readonly isBareCall?: boolean;
}

/** The options of a reply, as the prompter (`asked`) and the script (`shape`) take them. */
export interface Plan {
  readonly options: RespondOptions;
  readonly extras: ReplyExtras;
  readonly asked: ReplyRequest;
  readonly isAnswerLearnt: boolean;
  readonly shape: ReplyShape & { readonly output: CheckedSchema | undefined };
  readonly prompt: ReplyPrompt;
}

export function planReply(
  functionSet: FunctionSet,
  input: Input,
  options: RespondOptions,
  extras: ReplyExtras,
): Plan {
  const { compiler, format } = functionSet;
  const { toolChoice: chosen = "auto", think = false, prefix = "", stop = [] } = options;
  const given = chosen === "auto" ? autoChoice(functionSet, input) : chosen;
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
  const unasked = functions.size === 0 && prefix === "" ? ownSchema(functionSet) : undefined;
  const schema = mustCall ? undefined : (options.output ?? unasked);
  const output = schema === undefined ? undefined : (extras.output ?? compiler.compileAnswer(schema));
  const parallel = !isNamed && (options.parallel ?? true);
  const asked: ReplyRequest = { toolChoice, parallel, think: Boolean(think), output: output?.source.shown };
  // A prompter opens the answer itself only where neither a call nor reasoning can come first.
  const opensItself = !think && functions.size === 0;
  const begun = resolve(compiler.model, prefix === "" || opensItself ? "" : format.answerCue, prefix);
  const learnt = opensItself && output ? learntAnswer(functionSet, output) : undefined;
  const render = (): Prompt[] => [
    learnt?.(input) ?? functionSet.prompt(input, undefined, asked),
    think ? format.thinkCue : begun,
  ];
  const mayChoose = !isNamed && functions.size > 0;
  for (const [name, withheld] of mayChoose ? withheldFunctions(functionSet) : [])
    functions.set(name, withheld);
  const isAnswerOpen = prefix !== "" || opensItself;
  return {
    options,
    extras: { ...extras, output },
    asked,
    isAnswerLearnt: learnt !== undefined,
    shape: { format, functions, mustCall, parallel, output, stops: [stop].flat(), prefix, isAnswerOpen },
    prompt: new ReplyPrompt(compiler.model, render, think ? tokenizeMarkup(compiler.model, begun) : []),
  };
}

/** Where the answer has nothing to quote yet, a call may still fetch it. */
export async function withQuotingAnswer(plan: Plan, request: ActiveRequest): Promise<Plan> {
  const { shape } = plan;
  if (!shape.output?.hasQuotes) return plan;
  checkQuotable(request);
  const output = await tryQuoting(shape.output, request);
  if (!(output instanceof NothingToQuoteError)) return { ...plan, shape: { ...shape, output } };
  if (shape.functions.size === 0) throw output;
  return { ...plan, shape: { ...shape, output: undefined, mustCall: true } };
}
