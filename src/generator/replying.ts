import { InvalidArgumentError } from "../core/errors.ts";
import type { Input, ToolCall } from "../core/messages.ts";
import type { ReplyRequest } from "../prompters/prompter.ts";
import { argumentsIn, finishCall, nameIn, newCallId, type Request, spansOf, textIn } from "./calling.ts";
import type { CheckedSchema } from "./checked-schema.ts";
import { withModel } from "./model-queue.ts";
import type { Offer } from "./offer.ts";
import { chosenName, type RespondOptions } from "./options.ts";
import { tokenizePrompt } from "./prompt-tokens.ts";
import { MOST_CALLS, type ReplyShape, reasoningScript, replyScript } from "./request-scripts.ts";
import type { Call, Delta, Reply } from "./results.ts";
import { type Attempt, retryUntilValid } from "./retry.ts";
import type { BytesPart, Part } from "./script.ts";
import { ScriptCursor } from "./script-cursor.ts";
import { Transcript } from "./transcript.ts";
import type { Draft } from "./writer.ts";

/** What was asked for, in the prompter's terms and in the script's. */
interface Plan {
  readonly asked: ReplyRequest;
  readonly shape: ReplyShape;
  readonly think: boolean | number;
  readonly prefix: string;
}

type Emit = (delta: Delta) => void;

/** Writes a reply, checks it, and gives a `reader` its deltas as soon as they are certain. */
export async function writeReply(request: Request, options: RespondOptions, reader?: Emit): Promise<Reply> {
  const emit: Emit = (delta) => reader?.(delta);
  const { offer, writer } = request;
  const plan = planReply(offer, options);
  const { output } = plan.shape;
  const ids = Array.from({ length: MOST_CALLS }, newCallId);
  const isHeld = ({ role, name }: BytesPart): boolean =>
    role === "arguments" ? offer.parameters(String(name)).isHeld : role === "output" && !!output?.isHeld;
  const newTranscript = (): Transcript => new Transcript({ emit, isHeld, idOf: (index) => ids[index] });

  const transcript = newTranscript();
  const { reasoning, draft } = await withModel(writer.model, writer.options.signal, async () => {
    const script = replyScript(plan.shape);
    const { reasoning, prompt } = await writeOpening(request, plan, script, newTranscript());
    // After a prefix the model may be in the middle of a word. Elsewhere the reply starts a new token.
    const heal = plan.prefix !== "";
    writer.budget(prompt).require(ScriptCursor.start(writer.model, script));
    if (heal) emit({ type: "text", delta: plan.prefix });
    const draft = await writer.write(script, { stage: "reply", prompt, heal, onProgress: transcript.update });
    return { reasoning, draft };
  });

  let content =
    plan.prefix +
    spansOf(draft, "text")
      .map((span) => textIn(draft, span))
      .join("");
  // What a reader has seen cannot be written again.
  const retriedUnless = (isSeen: boolean): Request =>
    reader && isSeen ? { ...request, retries: 0 } : request;
  const calls = await finishCalls((index) => retriedUnless(index < transcript.calls), draft, ids);
  for (const [index, { id, name, argumentsJson }] of calls.entries()) {
    if (index < transcript.calls) continue;
    emit({ type: "call", index, id, name });
    emit({ type: "arguments", index, delta: argumentsJson });
  }
  const answer =
    output && calls.length === 0
      ? await finishAnswer(retriedUnless(!output.isHeld), plan, output, draft)
      : undefined;
  if (answer) content = answer.attempt.json;
  if (answer && output?.isHeld) emit({ type: "text", delta: content });

  const toolCalls = calls.filter((call) => call.finishReason === "stop").map(toToolCall);
  const isCut = answer?.attempt.isCut ?? (draft.cutAt !== undefined || toolCalls.length < calls.length);
  return {
    message: {
      role: "assistant",
      content: content === "" && toolCalls.length > 0 ? null : content,
      ...(reasoning !== "" && { reasoning_content: reasoning }),
      ...(toolCalls.length > 0 && { tool_calls: toolCalls }),
    },
    calls,
    output: answer?.value,
    finishReason: isCut ? "length" : "stop",
    usage: writer.usage,
  };
}

function planReply(offer: Offer, options: RespondOptions): Plan {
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
      ? offer.names()
      : toolChoice === "auto"
        ? offer.schemas.keys()
        : [];
  const functions = new Map(Array.from(names, (name) => [name, offer.parameters(name)]));
  const output = options.output === undefined || mustCall ? undefined : offer.answer(options.output);
  const parallel = !isNamed && (options.parallel ?? true);
  return {
    asked: { toolChoice, parallel, think: Boolean(think), output: output?.source.json },
    shape: { format: offer.format, functions, mustCall, parallel, output, stops: [stop].flat() },
    think,
    prefix,
  };
}

/** Everything before the reply proper: the prompt, any reasoning, and the prefix. */
async function writeOpening(
  { offer, writer, input }: Request,
  { asked, think, prefix }: Plan,
  reply: readonly Part[],
  transcript: Transcript,
): Promise<{ reasoning: string; prompt: number[] }> {
  const { model, usage } = writer;
  const prompt = tokenizePrompt(
    model,
    offer.prompt(input, undefined, asked),
    think ? offer.format.thinkOpen : prefix,
  );
  usage.promptTokens = prompt.length;
  if (!think) return { reasoning: "", prompt };

  const prefixTokens = model.tokenize(prefix);
  usage.promptTokens += prefixTokens.length;
  const script = reasoningScript(offer.format);
  const budget = writer.budget([...prompt, ...prefixTokens]);
  const costOf = (parts: readonly Part[]): number =>
    budget.shortest(ScriptCursor.start(model, parts))?.cost ?? 0;
  const closing = costOf(script);
  budget.require(ScriptCursor.start(model, reply), closing);
  const spare = budget.room - closing - costOf(reply);
  const maxTokens = closing + (think === true ? Math.floor(spare / 2) : Math.min(think, spare));

  const draft = await writer.write(script, {
    stage: "reasoning",
    prompt,
    limits: { maxTokens },
    heal: false,
    onProgress: transcript.update,
  });
  return {
    reasoning: textIn(draft, spansOf(draft, "reasoning")[0]),
    prompt: [...draft.tokens, ...prefixTokens],
  };
}

async function finishCalls(
  requestFor: (index: number) => Request,
  draft: Draft,
  ids: readonly string[],
): Promise<Call[]> {
  const names = spansOf(draft, "name");
  let { length } = draft.cursor;
  const calls: Call[] = [];
  for (const [index, span] of spansOf(draft, "arguments").entries()) {
    const request = requestFor(index);
    const { writer } = request;
    const written = argumentsIn(writer, draft, span);
    length -= written.json.length;
    const spareLength = (writer.options.maxLength ?? Number.POSITIVE_INFINITY) - length;
    calls.push(
      await finishCall(request, ids[index], nameIn(writer, draft, names[index]), written, spareLength),
    );
    length += calls[index].argumentsJson.length;
  }
  return calls;
}

function finishAnswer(
  request: Request,
  { asked, shape }: Plan,
  schema: CheckedSchema,
  first: Draft,
): Promise<{ attempt: Attempt; value: unknown }> {
  const { offer, writer } = request;
  const attemptIn = (draft: Draft): Attempt => ({
    json: textIn(draft, spansOf(draft, "output")[0]),
    isCut: draft.cutAt !== undefined,
  });
  return retryUntilValid(request, schema, attemptIn(first), async (input: Input) => {
    const again = { ...asked, toolChoice: "none", think: false } as const;
    const prompt = tokenizePrompt(writer.model, offer.prompt(input, undefined, again));
    writer.usage.promptTokens += prompt.length;
    const script = replyScript({ ...shape, functions: new Map() });
    return attemptIn(await writer.write(script, { stage: "reply", prompt, heal: false }));
  });
}

function toToolCall({ id, name, argumentsJson }: Call): ToolCall {
  return { id, type: "function", function: { name, arguments: argumentsJson } };
}
