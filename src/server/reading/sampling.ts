// Sampling parameters, which every protocol takes under the names that OpenAI, vLLM and llama.cpp give them.

import { MAX_BIASES, MAX_STOPS } from "../../core/limits.ts";
import type { Rule } from "../../core/option-rules.ts";
import { RESPOND_RULES, type RespondOptions } from "../../generator/options.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { invalid } from "../errors.ts";
import { Field } from "./field.ts";
import { unquoted } from "./json-text.ts";

export const SAMPLING_KEYS = [
  ...["temperature", "top_p", "top_k", "min_p", "seed", "random_seed", "logit_bias"],
  ...["presence_penalty", "frequency_penalty", "repetition_penalty", "repeat_penalty"],
];

const TEMPERATURE: Rule = [
  "a number from 0 to 2",
  (value) => typeof value === "number" && value >= 0 && value <= 2,
];
const INTEGER: Rule = [
  "a 64-bit integer",
  (value) => (typeof value === "bigint" || Number.isInteger(value)) && Math.abs(Number(value)) <= 2 ** 64,
];
const STOP: Rule = [
  `at most ${MAX_STOPS} strings`,
  (value) => Array.isArray(value) && value.length <= MAX_STOPS && RESPOND_RULES.stop[1](value),
];
/** Past this, llama.cpp has to read every logit. */
const WIDEST_TOP_K = 500;
/** What OpenAI's API takes for a ban. */
const BANNED = -100;

export function readSampling(body: Field, warn: Warn): RespondOptions {
  const number = (field: Field, rule: Rule): number | undefined => field.optional?.read<number>(rule);
  const repetition = body.first("repetition_penalty", "repeat_penalty");
  return {
    temperature: number(body.at("temperature"), TEMPERATURE),
    topP: number(body.at("top_p"), RESPOND_RULES.topP),
    topK: readTopK(body.at("top_k"), warn),
    minP: number(body.at("min_p"), RESPOND_RULES.minP),
    presencePenalty: number(body.at("presence_penalty"), RESPOND_RULES.presencePenalty),
    frequencyPenalty: number(body.at("frequency_penalty"), RESPOND_RULES.frequencyPenalty),
    // A client that leaves a number unset may send 0.
    repetitionPenalty:
      repetition.value === 0 ? undefined : number(repetition, RESPOND_RULES.repetitionPenalty),
    logitBias: readLogitBias(body.at("logit_bias"), warn),
    seed: readSeed(body.first("seed", "random_seed")),
  };
}

/** Local servers take -1, and some 0, for no limit. */
export function readMaxTokens(field: Field): number | undefined {
  const limit = Number(field.optional?.read(INTEGER) ?? 0);
  return limit > 0 ? Math.min(limit, Number.MAX_SAFE_INTEGER) : undefined;
}

export function readStop(field: Field): string[] {
  if (!field.isGiven || field.isEmpty) return [];
  const stops = [field.value].flat().filter((stop) => stop !== "" && stop !== null);
  return new Field(stops, field.path).read(STOP);
}

function readTopK(field: Field, warn: Warn): number | undefined {
  if (!field.isGiven) return undefined;
  const topK = readMaxTokens(field);
  if (topK === undefined) warn(`A top_k of no limit is read as ${WIDEST_TOP_K}.`);
  return topK ?? WIDEST_TOP_K;
}

function readSeed(field: Field): number | undefined {
  const seed = field.optional?.read<number | bigint>(INTEGER);
  // Folded into 53 bits, since rounding would give neighbouring 64-bit seeds the same value.
  if (typeof seed === "bigint") return Number(BigInt.asUintN(53, seed ^ (seed >> 53n)));
  // To llama.cpp's clients, -1 is a random seed.
  return seed === -1 ? undefined : seed;
}

/** OpenAI's object, or llama.cpp's list of pairs, in which false is a ban. */
function readLogitBias(field: Field, warn: Warn): Record<number, number> | undefined {
  if (!field.isGiven) return undefined;
  const pairs = Array.isArray(field.value)
    ? field.items().map((pair) => pair.items().map(({ value }) => value))
    : Object.entries(field.object());
  if (pairs.length > MAX_BIASES) throw invalid(field.path, `it must hold at most ${MAX_BIASES} tokens.`);
  const biases: Record<number, number> = {};
  for (const [token, given] of pairs) {
    const bias = given === false ? BANNED : unquoted(new Field(given, field.path)).value;
    if (!Number.isFinite(bias)) throw invalid(field.path, "each bias must be a number.");
    if (typeof token !== "object" && /^\d{1,9}$/.test(String(token))) biases[Number(token)] = Number(bias);
    else warn("The keys of logit_bias that are no token ids are ignored.");
  }
  return biases;
}
