import {
  either,
  integerFrom,
  isObject,
  ofType,
  oneOf,
  type Rule,
  type Rules,
  SIGNAL,
} from "../core/option-rules.ts";

export const DEFAULT_TOP_K = 40;

export interface DecodeOptions {
  /**
   * The most tokens after the prompt, forced ones and retries included. Default: the rest of the context,
   * unless the model only repeats itself.
   */
  readonly maxTokens?: number | undefined;
  /** The most characters of arguments and text, as `String.length` counts them. Default: no limit. */
  readonly maxLength?: number | undefined;
  /** Default: 0, which always takes the likeliest allowed token. */
  readonly temperature?: number | undefined;
  /** Sample among this many of the allowed tokens. Default: 40. Past 500, llama.cpp gets much slower. */
  readonly topK?: number | undefined;
  /** Sample among the likeliest allowed tokens that hold this much probability. Default: 1. */
  readonly topP?: number | undefined;
  /** Sample among the allowed tokens that are at least this share as likely as the best. Default: 0. */
  readonly minP?: number | undefined;
  /** Taken from the logit of each token that the reply already holds. Default: 0. */
  readonly presencePenalty?: number | undefined;
  /** Taken from a token's logit once for each time that the reply holds it. Default: 0. */
  readonly frequencyPenalty?: number | undefined;
  /** Divides the logit of each token that the reply already holds, or multiplies a negative one. Default: 1. */
  readonly repetitionPenalty?: number | undefined;
  /** Added to logits, by token id. It cannot make the model break a schema. Default: none. */
  readonly logitBias?: Readonly<Record<number, number>> | undefined;
  /** Makes sampling repeatable. Default: a random seed. */
  readonly seed?: number | undefined;
  /** Rejects the call with the signal's reason, also while it waits for the model. */
  readonly signal?: AbortSignal | undefined;
  /** Sees each token as it is written, with how it came about. */
  readonly onToken?: ((token: TracedToken) => void) | undefined;
}

export interface TracedToken {
  id: number;
  /** A character that is split over several tokens appears in the last of them. */
  text: string;
  stage: "name" | "arguments" | "reasoning" | "reply";
  /**
   * `"forced"` was the only way on. `"overruled"` means that the model's favourite was not allowed. `"unmasked"`
   * finishes a value that the mask refused: the result has another spelling of it, or a problem.
   */
  origin: "forced" | "chosen" | "overruled" | "unmasked";
  /** Among the allowed tokens. 1 for a forced token. */
  probability: number;
  /** The favourite that was overruled, with its probability among all tokens. */
  wanted?: { text: string; probability: number };
}

const SHARE: Rule = [
  "a number from 0 to 1",
  (value) => typeof value === "number" && value >= 0 && value <= 1,
];
const FINITE: Rule = ["a finite number", Number.isFinite];

const isBias = (value: unknown): boolean =>
  isObject(value) &&
  !(Symbol.iterator in value) &&
  Object.entries(value).every(([id, bias]) => /^\d+$/.test(id) && Number.isFinite(bias));

export const DECODE_RULES: Rules<DecodeOptions> = {
  maxTokens: integerFrom(0),
  maxLength: either(integerFrom(0), oneOf(Number.POSITIVE_INFINITY)),
  temperature: ["a number of at least 0", (value) => Number.isFinite(value) && Number(value) >= 0],
  topK: integerFrom(1),
  topP: SHARE,
  minP: SHARE,
  presencePenalty: FINITE,
  frequencyPenalty: FINITE,
  repetitionPenalty: ["a number above 0", (value) => Number.isFinite(value) && Number(value) > 0],
  logitBias: ["an object from token ids to finite numbers", isBias],
  seed: ["an integer", Number.isInteger],
  signal: SIGNAL,
  onToken: ofType("function"),
};
