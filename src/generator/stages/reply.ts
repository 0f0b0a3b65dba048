import { MAX_CALLS } from "../../core/limits.ts";
import type { Input, ToolCall } from "../../core/messages.ts";
import { tokenizePrompt } from "../../engine/prompt-tokens.ts";
import type { ScriptDecoding, Usage } from "../../engine/request-decoder.ts";
import { replyScript } from "../../engine/script/reply-script.ts";
import type { BytesPart } from "../../engine/script/script.ts";
import type { Span } from "../../engine/script/script-cursor.ts";
import { calibrated } from "../calibrated.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import { ValueRejectedError } from "../errors.ts";
import { DEFAULT_IDENTICAL_CALLS, requiredBy } from "../options.ts";
import { judge } from "../problems/judge.ts";
import { declined, notOnOffer } from "../problems/wording.ts";
import {
  type Call,
  type CallsCutCause,
  type Delta,
  jointConfidence,
  type Problem,
  type Reply,
} from "../results.ts";
import { DeltaEmitter } from "./delta-emitter.ts";
import { withQuotingFunctions } from "./quoting.ts";
import {
  argumentsIn,
  callsIn,
  disagreementsIn,
  documentIn,
  spansOf,
  stopIn,
  type WrittenCall,
  type WrittenDocument,
} from "./read-spans.ts";
import { CallGuard } from "./repeated-calls.ts";
import { watchCopies } from "./repeated-items.ts";
import { type Plan, planReply, withQuotingAnswer } from "./reply-plan.ts";
import { type ActiveRequest, finishOf } from "./request.ts";
import { type Checked, retryUntilValid } from "./retry.ts";
import { writeArguments, writeNameAndArguments } from "./separate-prompts.ts";
import { mayDecline } from "./trained.ts";
import { writeStages } from "./write-stages.ts";

type Emit = (delta: Delta) => void;

/** What the model wrote, before any check. */
interface Draft {
  readonly reasoning: string;
  readonly text: string;
  readonly calls: readonly WrittenCall[];
  /** How many of the calls a reader has been shown. */
  readonly shown: number;
  readonly decoding?: ScriptDecoding;
  readonly cutBy?: CallsCutCause | undefined;
}

const ID_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

/** Nine letters and digits: Mistral's templates refuse any other id. */
function newCallId(): string {
  const numbers = crypto.getRandomValues(new Uint32Array(9));
  return Array.from(numbers, (number) => ID_CHARACTERS[number % ID_CHARACTERS.length]).join("");
}

/** A reply that must be one call. */
export async function writeOneCall(
  request: ActiveRequest,
  name: string | undefined,
): Promise<Call & { usage: Usage }> {
  const { functionSet, input, coerce } = request;
  const mode = !coerce && mayDecline(functionSet, input) ? "auto" : "required";
  const toolChoice = name === undefined ? mode : { name };
  const plan = planReply(functionSet, input, { toolChoice, parallel: false }, { isBareCall: true });
  const { calls, usage, message } = await writeReply(request, plan);
  if (calls.length === 0) throw new ValueRejectedError([declined(message.content ?? "")], "", usage);
  return { ...calls[0], usage };
}

/** Writes a reply, checks it, and gives a `reader` its deltas as soon as they are certain. */
export async function writeReply(given: ActiveRequest, planned: Plan, reader?: Emit): Promise<Reply> {
  const emit: Emit = (delta) => reader?.(delta);
  const { options, extras } = planned;
  const request = await withQuotingFunctions(
    given,
    requiredBy(options.toolChoice) ?? options.toolChoice === "required",
  );
  const { functionSet, decoder, input } = request;
  // Quoting can take functions off the offer, and so change the prompt.
  const offered = request === given ? planned : planReply(functionSet, input, options, extras);
  const plan = await withQuotingAnswer(offered, request);
  const { output, prefix, stops } = plan.shape;
  const ids = Array.from({ length: MAX_CALLS }, newCallId);
  const draft = await decoder.onModel(() => writeDraft(request, plan, ids, reader));
  const { reasoning, decoding, shown } = draft;

  // A result that has already been streamed cannot be retried.
  const retriedUnless = (isSeen: boolean): ActiveRequest =>
    reader && isSeen ? { ...request, retries: 0 } : request;
  const calls: Call[] = [];
  const problems: Problem[] = [];
  let spareLength =
    (decoder.options.maxLength ?? Number.POSITIVE_INFINITY) -
    (decoding?.cursor.length ?? draft.calls[0].written.json.length);
  for (const [index, call] of draft.calls.entries()) {
    if (!functionSet.schemas.has(call.chosen.name)) {
      const problem = notOnOffer(call.chosen.name);
      if (extras.isBareCall) throw new ValueRejectedError([problem], call.written.json, decoder.usage);
      problems.push(problem);
      continue;
    }
    spareLength += call.written.json.length;
    const checked = await checkCall(retriedUnless(index < shown), plan, call, spareLength);
    spareLength -= checked.attempt.json.length;
    if (checked.problems.length === 0) calls.push(toCall(request, ids[index], call, checked));
    else if (extras.isBareCall)
      throw new ValueRejectedError(checked.problems, checked.attempt.json, decoder.usage);
    else if (index < shown) emit({ type: "rejected", index, id: ids[index] });
    problems.push(
      ...checked.problems.filter(({ message }) => !problems.some((each) => each.message === message)),
    );
  }

  let content = prefix + draft.text;
  if (problems.length > 0) {
    const told = (content === "" ? "" : "\n\n") + problems.map(({ message }) => message).join("\n");
    content += told;
    emit({ type: "text", delta: told });
  }
  for (const [index, call] of calls.filter(({ id }) => ids.indexOf(id) >= shown).entries()) {
    const place = { index: shown + index, ...(call.finishReason === "length" && ({ isCut: true } as const)) };
    emit({ type: "call", id: call.id, name: call.name, ...place });
    emit({ type: "arguments", delta: call.argumentsJson, ...place });
  }
  const answer =
    output && decoding && draft.calls.length === 0
      ? await checkAnswer(retriedUnless(!output.isHeld), plan, output, decoding)
      : undefined;
  if (answer) content = answer.attempt.json;

  const toolCalls = calls.filter((call) => call.finishReason === "stop").map(toToolCall);
  const isCut = answer?.attempt.isCut ?? (decoding?.cutAt !== undefined || toolCalls.length < calls.length);
  const stopSequence = decoding && stopIn(decoding, stops);
  const reply: Reply = {
    message: {
      role: "assistant",
      content: content === "" && toolCalls.length > 0 ? null : content,
      ...(reasoning !== "" && { reasoning_content: reasoning }),
      ...(toolCalls.length > 0 && { tool_calls: toolCalls }),
    },
    calls,
    problems,
    output: answer?.parsed?.value,
    ...(answer && { quotes: answer.parsed?.quotes ?? [], confidence: confidenceIn(request, plan, answer) }),
    ...(answer?.coerced.length && { coerced: answer.coerced }),
    ...(draft.cutBy && !isCut ? { finishReason: "length", cutBy: draft.cutBy } : finishOf(request, isCut)),
    ...(stopSequence !== undefined && { stopSequence }),
    usage: decoder.usage,
  };
  if (answer?.problems.length)
    throw new ValueRejectedError(answer.problems, content, decoder.usage, answer.parsed && reply);
  if (answer && output?.isHeld) emit({ type: "text", delta: content });
  return reply;
}

async function writeDraft(
  request: ActiveRequest,
  plan: Plan,
  ids: readonly string[],
  reader: Emit | undefined,
): Promise<Draft> {
  const { functionSet, decoder } = request;
  const { asked, shape, options } = plan;
  if (shape.mustCall && !functionSet.compiler.hasOwnFormat && !options.think) {
    const name = typeof asked.toolChoice === "object" ? asked.toolChoice.name : undefined;
    return { reasoning: "", text: "", calls: [await writeNameAndArguments(request, name)], shown: 0 };
  }

  const emit: Emit = (delta) => reader?.(delta);
  const schemaOf = ({ role, name }: BytesPart): CheckedSchema | undefined =>
    role === "arguments"
      ? functionSet.schemas.get(String(name))
      : role === "output"
        ? shape.output
        : undefined;
  const isRejected = (decoding: ScriptDecoding, span: Span): boolean => {
    const part = span.part as BytesPart;
    if (!schemaOf(part)) return true;
    if (!reader || request.coerce) return false;
    if (disagreementsIn(decoding, span).some(({ kind }) => kind === "forbidden")) return true;
    if (!span.isComplete || part.role !== "arguments") return false;
    const written = argumentsIn(decoder, decoding, span);
    return judge(request, schemaOf(part) as CheckedSchema, written, !shape.mustCall).problems.length > 0;
  };
  const guard = new CallGuard(options.maxIdenticalCalls ?? DEFAULT_IDENTICAL_CALLS);
  const { reasoning, decoding, emitter } = await writeStages(request, plan, guard, emit, () => {
    const { controlTexts } = functionSet.format;
    const isHeld = (part: BytesPart): boolean => schemaOf(part)?.isHeld ?? false;
    return new DeltaEmitter({ emit, isHeld, isRejected, controlTexts, idOf: (index) => ids[index] });
  });
  const calls = guard.meant(decoding, callsIn(decoder, decoding));
  return { reasoning, text: emitter.text, calls, shown: emitter.calls, decoding, cutBy: guard.cutBy };
}

/** A retry has at most `maxLength` characters. */
function checkCall(
  request: ActiveRequest,
  { shape }: Plan,
  { chosen, written }: WrittenCall,
  maxLength: number,
): Promise<Checked> {
  const { name } = chosen;
  return retryUntilValid(request, request.functionSet.parameters(name), written, {
    mayAsk: !shape.mustCall,
    again: (input) => writeArguments(request, input, name, maxLength),
  });
}

function checkAnswer(
  request: ActiveRequest,
  { asked, shape, extras }: Plan,
  schema: CheckedSchema,
  first: ScriptDecoding,
): Promise<Checked> {
  const { functionSet, decoder } = request;
  const attemptIn = (decoding: ScriptDecoding): WrittenDocument => ({
    ...documentIn(decoder.model, decoding, spansOf(decoding, "output")[0]),
    isCut: decoding.cutAt !== undefined,
  });
  const again = async (input: Input): Promise<WrittenDocument> => {
    const answering = { ...asked, toolChoice: "none", think: false } as const;
    const prompt = tokenizePrompt(decoder.model, functionSet.prompt(input, undefined, answering));
    decoder.usage.promptTokens += prompt.length;
    const answerOnly = { ...shape, functions: new Map(), isAnswerOpen: true };
    const stage = {
      shape: answerOnly,
      name: "reply",
      prompt,
      onProgress: watchCopies(extras.maxCopies),
    } as const;
    return attemptIn(await decoder.write(replyScript(answerOnly), stage));
  };
  return retryUntilValid(request, schema, attemptIn(first), { mayAsk: false, again });
}

function confidenceIn({ decoder }: ActiveRequest, plan: Plan, { attempt }: Checked): Record<string, number> {
  const parts = { name: 1, arguments: attempt.probabilities };
  const calibration = plan.isAnswerLearnt && decoder.model.training?.calibration;
  return (calibration ? calibrated(parts, jointConfidence(parts), calibration) : parts).arguments;
}

function toCall(
  request: ActiveRequest,
  id: string,
  { chosen, written, probability }: WrittenCall,
  { attempt, parsed, coerced }: Checked,
): Call {
  const { functionSet, decoder } = request;
  const confidence = { name: chosen.probability, arguments: attempt.probabilities };
  const calibration = functionSet.learnt?.has(chosen.name) && decoder.model.training?.calibration;
  // A retry has other tokens than those of the first attempt.
  const isAsWritten = attempt.probabilities === written.probabilities;
  return {
    id,
    name: chosen.name,
    arguments: parsed?.value as Call["arguments"],
    argumentsJson: attempt.json,
    ...finishOf(request, chosen.isCut || attempt.isCut),
    confidence: calibration
      ? calibrated(confidence, (isAsWritten && probability?.()) || jointConfidence(confidence), calibration)
      : confidence,
    quotes: parsed?.quotes ?? [],
    ...(coerced.length > 0 && { coerced }),
  };
}

function toToolCall({ id, name, argumentsJson }: Call): ToolCall {
  return { id, type: "function", function: { name, arguments: argumentsJson } };
}
