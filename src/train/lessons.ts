// Examples become tokens through the generator's own prompter and mask, so training sees exactly what a call will.

import { shorten } from "../core/shorten.ts";
import { follow } from "../engine/decode/moves.ts";
import { replyScript } from "../engine/script/reply-script.ts";
import { ScriptCursor } from "../engine/script/script-cursor.ts";
import { bytesOf, resolve, textOf, tokenizeMarkup } from "../engine/tokenize.ts";
import type { Example } from "../eval/examples/example.ts";
import { FunctionSet } from "../generator/function-set.ts";
import { readFunctions } from "../generator/functions.ts";
import { textsOf } from "../generator/input.ts";
import { planReply } from "../generator/stages/reply-plan.ts";
import { commonPrefixLength } from "../models/cache/prefill.ts";
import type { Model } from "../models/model.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";
import { type ReplyWriter, replyWriter } from "../prompters/template/write-reply.ts";
import { TrainingError } from "./errors.ts";
import { type Spelling, writtenArguments } from "./written-arguments.ts";

/** The model reads `prompt`, and is taught to go on with `reply`. */
export interface Lesson {
  readonly prompt: readonly number[];
  readonly reply: readonly number[];
  /** Whether the reply holds for other words of like meaning too. python/neighbours.py then swaps some. */
  readonly loose: boolean;
}

export interface Source extends Example {
  /** Whether `reply` is only how the text begins. */
  readonly isOpen?: boolean;
  readonly toolChoice?: "none";
  /** One more function on offer, which the model does not learn, and so is shown. */
  readonly shown?: FunctionDescription;
}

export class LessonWriter {
  private readonly functions: FunctionSet;
  private readonly writeReply: ReplyWriter;

  constructor(
    private readonly model: Model,
    functions: readonly FunctionDescription[],
    private readonly spelling: Spelling,
  ) {
    if (!model.chatTemplate)
      throw new TrainingError("The model has no chat template. Train an instruction-tuned model.");
    this.functions = FunctionSet.of(functions, asTrained(model, functions, spelling), {
      keyOrder: spelling.keyOrder,
    });
    this.writeReply = replyWriter(model.chatTemplate, model.controlTokens ?? new Map());
  }

  /** @throws TrainingError for a reply that the model could never write, and ContextOverflowError */
  async write({ messages, calls, reply: text = "", isOpen, toolChoice, shown }: Source): Promise<Lesson> {
    const { model, spelling } = this;
    const { compiler, functions: learnt } = this.functions;
    const others = readFunctions(shown ? [shown] : []).map((each) => compiler.compileFunction(each, false));
    const functions = new FunctionSet(compiler, [...learnt, ...others]);
    const request = textsOf(messages.filter(({ role }) => role !== "system"))
      .reverse()
      .join("\n");
    const written = await Promise.all(
      calls.map(async ({ name, argumentsJson }) => ({
        name,
        arguments: await writtenArguments(
          argumentsJson,
          functions.parameters(name).source,
          request,
          spelling,
        ),
      })),
    );
    const plan = planReply(functions, messages, { toolChoice }, {});
    const prompt = await plan.prompt.tokens();
    const reply = tokenizeMarkup(
      model,
      resolve(model, this.writeReply(calls.length > 0 ? written : text, plan.shape.isAnswerOpen)),
    );
    if (prompt.length + reply.length >= model.contextSize) {
      throw new TrainingError(
        `it takes ${prompt.length + reply.length} tokens, and --context-size is ${model.contextSize}.`,
      );
    }

    const start = ScriptCursor.start(model, replyScript(plan.shape));
    const moves = follow(start, reply);
    const isAllowed = moves.length === reply.length || moves.at(-1)?.cursor.finished;
    if (calls.length > 0 && !isAllowed) {
      const rest = textOf(
        reply.slice(Math.max(0, moves.length - 2)).flatMap((token) => [...bytesOf(model, token)]),
      );
      throw new TrainingError(
        `no call can go on with ${shorten(rest, 40)}. A call has only the keys that its schema names.`,
      );
    }
    // Any end token ends a reply. The template's own is the one that the model knows there.
    const { endTokens } = model.vocabulary;
    const end = prompt.findLast((token) => endTokens.includes(token)) ?? endTokens[0];
    const isEnded = isOpen || endTokens.includes(Number(reply.at(-1)));
    // An opening that is forced need not be learnt, and learning it would upset what the model knows.
    const given = plan.shape.mustCall ? commonPrefixLength(reply, start.forced()) : 0;
    const taught = [...reply.slice(given), ...(isEnded ? [] : [end])];
    return { prompt: [...prompt, ...reply.slice(0, given)], reply: taught, loose: false };
  }
}

/** The model as a generator will see it once it is trained. */
function asTrained(model: Model, functions: readonly FunctionDescription[], { keyOrder }: Spelling): Model {
  return {
    ...model,
    tokenize: (text) => model.tokenize(text),
    predict: (tokens, options) => model.predict(tokens, options),
    training: { functions, hasSchema: keyOrder === "schema", calibration: undefined },
  };
}
