import { InvalidArgumentError } from "../core/errors.ts";
import type { CurrentStage } from "../engine/request-decoder.ts";
import type { Model, PredictOptions } from "../models/model.ts";
import {
  byteVocabulary,
  CHAT_TEMPLATE,
  CONTROL_TOKENS,
  END,
  REPLY,
  readable,
  spell,
  tokenize,
  toUnits,
} from "./byte-tokens.ts";
import { ScriptExhaustedError } from "./errors.ts";
import { followStage, splitReasoning } from "./follow-stage.ts";
import { followPattern, type Pattern } from "./pattern.ts";
import { rankTokens } from "./rank-tokens.ts";
import { readReply, type ScriptedReply, type WholeReply } from "./scripted-reply.ts";

export interface ScriptedModel extends Model {
  /** The prompt of each reply so far, with a `role: ` before each message. */
  readonly prompts: readonly string[];
}

/** Decides a reply from its prompt. */
export type Responder = (prompt: string) => ScriptedReply | Promise<ScriptedReply>;

/** What follows a prompt that no generator made, such as that of a `Constrainer`. */
interface Continuation {
  readonly signal: AbortSignal | undefined;
  readonly prompt: readonly number[];
  readonly pattern: Pattern;
  /** Of the last prediction: the tokens before it, and the candidates asked for. */
  length: number;
  count: number;
}

/** Ranked after the scripted token, so that a reply which the mask refuses ends soon. */
const FALLBACK_TOKENS = `${END}"}],0123456789abcdefghijklmnopqrstuvwxyz`;
/** The gap between ranks. It is so wide that sampling follows the script at any temperature. */
const LOGIT_STEP = 1000;

/**
 * A model that tries to write the given replies in order, or the reply that a function returns for each prompt.
 * It only ranks tokens, so the real prompter, masks, budget and validation all apply.
 * @example
 * const model = scriptedModel(["Good morning."]);
 * await ai({ description: "Greet.", model })("Hello"); // "Good morning."
 */
export function scriptedModel(
  script: readonly (ScriptedReply | Responder)[] | Responder,
  { contextSize = 1_000_000 }: { readonly contextSize?: number } = {},
): ScriptedModel {
  if (typeof script !== "function") {
    if (!Array.isArray(script))
      throw new InvalidArgumentError("A script is an array of replies, or a function.");
    for (const entry of script) if (typeof entry !== "function") readReply(entry);
  }
  const vocabulary = byteVocabulary();
  const prompts: string[] = [];
  const requests = new WeakMap<object, { readonly stage: CurrentStage; readonly reply: WholeReply }>();
  let bare: Continuation | undefined;

  async function nextReply(tokens: readonly number[]): Promise<WholeReply> {
    // Only the model's own template writes the reply token.
    const end = tokens.lastIndexOf(REPLY.charCodeAt(0));
    const prompt = readable(end < 0 ? tokens : tokens.slice(0, end));
    const index = prompts.push(prompt) - 1;
    if (typeof script !== "function" && index >= script.length)
      throw new ScriptExhaustedError(script.length, prompt);
    const entry = typeof script === "function" ? script : script[index];
    return readReply(typeof entry === "function" ? await entry(prompt) : entry);
  }

  async function followGenerator(stage: CurrentStage, tokens: readonly number[]): Promise<string> {
    const earlier = requests.get(stage.request);
    const whole =
      earlier && isSameReply(earlier.stage, stage) ? earlier.reply : await nextReply(stage.prompt);
    const reply = stage.name === "reasoning" ? splitReasoning(whole, stage.shape) : whole;
    requests.set(stage.request, { stage, reply });
    return followStage(reply, stage, tokens);
  }

  async function followBare(tokens: readonly number[], options: PredictOptions): Promise<string> {
    if (!bare || !continues(bare, tokens, options)) {
      const { text = "", output } = await nextReply(tokens);
      const pattern = output === undefined ? spell(text) : { json: output };
      bare = { signal: options.signal, prompt: [...tokens], pattern, length: 0, count: 0 };
    }
    bare.length = tokens.length;
    bare.count = options.count;
    return followPattern(bare.pattern, toUnits(tokens.slice(bare.prompt.length)));
  }

  return {
    name: "scripted",
    vocabulary,
    contextSize,
    chatTemplate: CHAT_TEMPLATE,
    controlTokens: CONTROL_TOKENS,
    prompts,
    tokenize,
    async predict(tokens, options) {
      const stage = options.stage as CurrentStage | undefined;
      const scripted = stage ? await followGenerator(stage, tokens) : await followBare(tokens, options);
      const wanted = new Set(scripted + FALLBACK_TOKENS);
      const logits = new Map(Array.from(wanted, (unit, rank) => [unit.charCodeAt(0), -rank * LOGIT_STEP]));
      return rankTokens(logits, vocabulary.size, options);
    },
  };
}

/** Whether a stage goes on with the reply that an earlier one began. Any other is a retry. */
function isSameReply(earlier: CurrentStage, stage: CurrentStage): boolean {
  return earlier === stage || earlier.name === "name" || [earlier.name, stage.name].includes("reasoning");
}

/**
 * Whether a prediction belongs to this continuation. A new sample of the same prompt is told apart
 * by another signal, or by a sequence that has not grown.
 */
function continues(continuation: Continuation, tokens: readonly number[], options: PredictOptions): boolean {
  const asksForMore = options.allowed !== undefined || options.count > continuation.count;
  return (
    options.signal === continuation.signal &&
    (tokens.length > continuation.length || (tokens.length === continuation.length && asksForMore)) &&
    continuation.prompt.every((token, index) => tokens[index] === token)
  );
}
