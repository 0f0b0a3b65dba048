import { shareEventLoop } from "../core/event-loop.ts";
import type { Input } from "../core/messages.ts";
import { checkOptions } from "../core/option-rules.ts";
import { RequestDecoder } from "../engine/request-decoder.ts";
import { Mentions } from "../engine/values/mentions.ts";
import type { FunctionSet } from "./function-set.ts";
import { checkInput, lastRequest, textsOf } from "./input.ts";
import { DEFAULT_RETRIES, RESPOND_RULES, type RespondOptions } from "./options.ts";
import { withFunctionTokens } from "./prompt-size.ts";
import { QuoteSource } from "./quote-source.ts";
import type { Delta, Reply } from "./results.ts";
import { writeReply } from "./stages/reply.ts";
import { type Plan, planReply, type ReplyExtras } from "./stages/reply-plan.ts";
import type { ActiveRequest } from "./stages/request.ts";

/** A request for a reply, checked and compiled. Its prompt is rendered once, for counting and for the model. */
export class PreparedRequest {
  private readonly plan: Plan;

  /** @param offered The functions on offer, after any shortlist. */
  constructor(
    readonly offered: FunctionSet,
    private readonly input: Input,
    readonly options: RespondOptions,
    extras: ReplyExtras = {},
  ) {
    checkOptions(options, RESPOND_RULES);
    checkInput(input);
    this.plan = planReply(offered, input, options, extras);
  }

  /** It may exceed the context. @throws ContextOverflowError for a prompt that is too far past it to be counted */
  countTokens(): number {
    try {
      return this.plan.prompt.count();
    } catch (error) {
      throw explain(error, this.offered, this.options);
    }
  }

  respond(onDelta?: (delta: Delta) => void): Promise<Reply> {
    const { offered, input, options } = this;
    return runRequest(offered, input, options, (request) => writeReply(request, this.plan, onDelta));
  }
}

/** Gives a task what its stages share. */
export async function runRequest<T>(
  functionSet: FunctionSet,
  input: Input,
  options: RespondOptions,
  task: (request: ActiveRequest) => Promise<T>,
): Promise<T> {
  options.signal?.throwIfAborted();
  const texts = { request: lastRequest(input), mentions: new Mentions(() => textsOf(input)) };
  try {
    return await task({
      functionSet,
      input,
      decoder: new RequestDecoder(functionSet.compiler.model, options, texts),
      quotable: new QuoteSource(input, options.quoteFrom),
      retries: options.retries ?? DEFAULT_RETRIES,
      coerce: options.coerce ?? false,
      reading: { now: options.now, locale: options.locale },
    });
  } catch (error) {
    // Explaining an overflow renders a prompt of the functions.
    await shareEventLoop();
    throw explain(error, functionSet, options);
  }
}

function explain(error: unknown, offered: FunctionSet, { toolChoice }: RespondOptions): unknown {
  return toolChoice === "none" ? error : withFunctionTokens(error, offered);
}
