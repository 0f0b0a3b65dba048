import { BudgetTooSmallError, TruncatedOutputError } from "../../engine/errors.ts";
import { ValueRejectedError } from "../../generator/errors.ts";
import { PreparedRequest } from "../../generator/prepared-request.ts";
import { type Delta, isCutBetweenCalls, type Reply } from "../../generator/results.ts";
import { ContextOverflowError } from "../../models/errors.ts";
import { toJsonSchema } from "../../schema/standard-schema.ts";
import { checkTools } from "../../tools/resolve-call.ts";
import type { GenOptions } from "../generation-options.ts";
import { debugPrinter, mergeSettings, type Settings } from "../settings.ts";
import { transcript } from "../text/messages.ts";
import { digest } from "./digest.ts";
import { fitRequest } from "./fit-request.ts";
import { type ModelRequest, offerOf, replyControls, withPrefixAsMessage } from "./model-request.ts";
import type { NextPath, Scope, StepScope } from "./scope.ts";
import { fromStoredReply, toStoredReply } from "./stored-reply.ts";

interface Generation extends ModelRequest {
  /** The name of the program or plugin that asks. */
  readonly name: string;
  readonly nextPath: NextPath;
  /** Whether the caller hands on only the answer, and so could not show a cut or a problem. */
  readonly mustBeWhole: boolean;
  /** Whether its text goes to `onEvent`. What a plugin has the model write is no part of the answer. */
  readonly isStreamed: boolean;
  /** Lets plugins change the request. It is not called if the reply is already in the log. */
  applyHooks?(at: StepScope, request: ModelRequest): Promise<ModelRequest>;
}

export function answerOf(reply: Reply, { output }: GenOptions): unknown {
  return output === undefined ? (reply.message.content ?? "") : reply.output;
}

/** Returns the logged reply if there is one. Otherwise asks the model, and logs its reply. */
export async function generate(
  scope: Scope,
  { name, nextPath, mustBeWhole, isStreamed, applyHooks, ...request }: Generation,
): Promise<Reply> {
  const { run } = scope;
  // The path is taken before the first await, so it follows the order of the program's own statements.
  const path = nextPath(requestKey(request));
  const recorded = run.find(path)?.finished?.reply;
  if (recorded) return fromStoredReply(recorded, request.options);

  run.throwIfStopped();
  const step = await run.start(path, scope.step, { kind: "generation", name });
  return run.logFailure(step, async () => {
    const at = { scope: { ...scope, step }, path };
    const revised = (await applyHooks?.(at, request)) ?? request;
    const fitted = await fitRequest(at.scope, revised, request.messages);
    run.emit(step, { type: "generation", name });
    const reply = await askModel(at, withPrefixAsMessage(fitted), isStreamed).catch((error: unknown) => {
      throw withCompactionAdvice(error, scope);
    });
    // The step fails, so a resumed run asks again, perhaps with a larger context or with `coerce`.
    if (mustBeWhole) checkWhole(reply, request.options);
    const output = reply.message.content;
    await run.journal.write({ type: "finished", step: step.id, output, reply: toStoredReply(reply) });
    const { finishReason, cutBy, usage } = reply;
    const coerced = [reply, ...reply.calls].flatMap((each) => each.coerced ?? []);
    run.emit(step, {
      type: "reply",
      finishReason,
      ...(cutBy && { cutBy }),
      usage,
      ...(coerced.length > 0 && { coerced }),
    });
    return reply;
  });
}

/** Throws unless the reply has calls that may run, or an answer that can be handed on bare. */
function checkWhole(reply: Reply, options: GenOptions): void {
  const { problems, calls, message, finishReason, usage } = reply;
  const isValueDue = options.output !== undefined && calls.length === 0;
  // A question is an answer in text, but no value of a schema.
  if (problems.some(({ reason }) => reason === "invalid" || isValueDue)) {
    throw new ValueRejectedError(problems, "", usage);
  }
  if (isCutBetweenCalls(reply.cutBy)) return;
  const cutBy = reply.cutBy ?? (isValueDue && finishReason === "length" ? "budget" : undefined);
  if (cutBy && !message.tool_calls)
    throw new TruncatedOutputError(cutBy, calls[0] ?? answerOf(reply, options));
}

/**
 * What makes two requests the same. It omits the model and inherited settings, so a run can resume with others.
 * Stored paths are hashes of it, so the names and the order of its members must not change.
 */
function requestKey({ messages, options }: ModelRequest): unknown {
  const { tools = [], output, temperature, topK, topP, seed, maxTokens, maxLength } = options;
  checkTools(tools);
  return {
    messages,
    tools: tools.map(({ name }) => name),
    output: output === undefined ? undefined : toJsonSchema(output),
    ...replyControls(options),
    ...{ temperature, topK, topP, seed, maxTokens, maxLength },
    ...logitControls(options),
    templateVariables: options.templateVariables,
    coerce: options.coerce,
    quoteFrom: options.quoteFrom,
    // Not `now`, which is often the clock's, and so differs when a run resumes.
    locale: options.locale,
  };
}

function logitControls(settings: Settings): Settings {
  const { minP, presencePenalty, frequencyPenalty, repetitionPenalty, logitBias } = settings;
  return { minP, presencePenalty, frequencyPenalty, repetitionPenalty, logitBias };
}

async function askModel(
  { scope, path }: StepScope,
  { messages, options }: ModelRequest,
  isStreamed: boolean,
): Promise<Reply> {
  const { output } = options;
  const controls = replyControls(options);
  const settings = mergeSettings(scope.settings, options);
  const { temperature, topK, topP, seed, maxTokens, maxLength, retries, coerce, quoteFrom, onToken } =
    settings;
  const offered = await offerOf(options, settings);

  const print = debugPrinter(settings);
  print?.(`Prompt:\n${transcript(messages)}`);
  const asked = {
    output,
    ...controls,
    ...{ temperature, topK, topP, maxTokens, maxLength, retries, coerce, quoteFrom, onToken },
    ...{ now: settings.now, locale: settings.locale },
    ...logitControls(settings),
    // Each path gets its own seed, so repeated samples differ and one `seed` reproduces them all.
    seed: seed === undefined ? undefined : Number.parseInt(digest([seed, path]).slice(0, 12), 16),
    signal: scope.run.setup.signal,
  };
  // A call has its event later, once it is authorized.
  const emitText = (delta: Delta): void => {
    if (delta.type === "reasoning" || delta.type === "text") scope.run.emit(scope.step, delta);
  };
  const prepared = new PreparedRequest(offered, messages, asked);
  const reply = await prepared.respond(isStreamed && scope.run.setup.onEvent ? emitText : undefined);
  if (reply.message.reasoning_content) print?.(`Reasoning:\n${reply.message.reasoning_content}`);
  print?.(`Answer:\n${transcript([reply.message])}`);
  return withDeterministicIds(reply, path);
}

/** Earlier turns are never forgotten unasked, so the error says how to ask. */
function withCompactionAdvice(error: unknown, { run, turn }: Scope): unknown {
  const isCompacted = run.setup.plugins?.some(({ name }) => name === "compaction");
  const isFull =
    error instanceof ContextOverflowError ||
    (error instanceof BudgetTooSmallError && error.limit === "contextSize");
  if (isFull && turn.step.previous && !isCompacted) {
    error.message += " The plugin compaction() keeps a conversation within the context.";
  }
  return error;
}

/** Call ids enter later prompts and paths, so with random ones a seed could not reproduce a run. */
function withDeterministicIds(reply: Reply, path: string): Reply {
  const ids = new Map(reply.calls.map(({ id }, index) => [id, digest([path, index]).slice(0, 9)]));
  for (const call of [...reply.calls, ...(reply.message.tool_calls ?? [])]) {
    call.id = ids.get(call.id) as string;
  }
  return reply;
}
