// Sorts the top-level keys of a request: those that are read, those that are refused, and those that pass.

import leven from "leven";
import { stringifyExactJson } from "../../core/exact-json.ts";
import type { Warn } from "../../tools/foreign-functions.ts";
import { ApiError, unsupported } from "../errors.ts";
import { Field } from "./field.ts";
import { unquoted } from "./json-text.ts";

export interface Parameters {
  /** The keys that the protocol reads. */
  readonly read: readonly string[];
  /** Keys that ask for what the reply would lack, each with the JSON of the values that ask for nothing. */
  readonly refused: Readonly<Record<string, readonly string[]>>;
}

/** Labels, and hints about speed and billing. They do not bear on the reply, so they pass without a word. */
const LABELS = [
  ...["model", "user", "safety_identifier", "metadata", "client_metadata", "service_tier", "prediction"],
  ...["prompt_cache_key", "prompt_cache_options", "prompt_cache_retention", "cache_control", "cache_prompt"],
];

/** A string here is always text or a name, even if it is empty or looks like JSON. */
const TEXTS = ["input", "instructions", "system", "stop", "stop_sequences"];

/** Among short names, such as `top_a` and `top_k`, one letter makes another parameter. */
const SHORTEST_TYPO = 8;
/** Looking for a typo takes time, and a body can hold many keys. */
const MAX_SEARCHED = 256;

/** The body with its keys and values as the protocol spells them. Reports every key that nothing will read. */
export function settleParameters(given: Field, { read, refused }: Parameters, warn: Warn): Field {
  const settled = new Map<string, unknown>();
  const unknown: string[] = [];
  for (const [written, value] of entriesOf(given)) {
    const key = written.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    const field = new Field(value, written);
    if (read.includes(key)) {
      const meant = TEXTS.includes(key) ? value : readQuoted(field, warn);
      if (key === written || !settled.has(key)) settled.set(key, meant);
    } else if (Object.hasOwn(refused, key)) {
      if (!refused[key].includes(stringifyExactJson(readQuoted(field, warn) ?? null)))
        throw unsupported(written, `it can only be ${refused[key][0] ?? "left out"}.`);
    } else if (!LABELS.includes(key)) unknown.push(written);
  }
  const absent = read.filter((key) => key.length >= SHORTEST_TYPO && !settled.has(key));
  for (const key of unknown.slice(0, MAX_SEARCHED)) refuseTypo(key, absent);
  for (const key of unknown) warn(`The parameter ${JSON.stringify(key.slice(0, 100))} is ignored.`);
  return new Field(Object.fromEntries(settled));
}

/** The parameters that are set. A form or an environment variable leaves an unset one as "". */
function entriesOf(body: Field): [string, unknown][] {
  // `extra_body` belongs to Python's SDK, which merges it. Other clients send it as it is.
  const { extra_body: extra, ...own } = body.object();
  const merged = { ...unquoted(new Field(extra || {}, "extra_body")).optional?.object(), ...own };
  return Object.entries(merged).filter(
    ([key, value]) => value !== null && (value !== "" || TEXTS.includes(key)),
  );
}

/** Settings from a form or an environment variable also come as text, such as "0.2" and "false". */
function readQuoted(field: Field, warn: Warn): unknown {
  const meant = unquoted(field);
  if (meant !== field) warn(`The parameter ${JSON.stringify(field.path)} is read from its JSON text.`);
  return meant.value;
}

/** A typo is one edit away. At two there are other servers' own parameters, such as `min_tokens`. */
function refuseTypo(key: string, names: readonly string[]): void {
  const meant = names.find((name) => leven(key, name, { maxDistance: 2 }) === 1);
  if (meant === undefined) return;
  throw new ApiError(400, "unknown_parameter", `Unknown parameter '${key}'. Did you mean '${meant}'?`, key);
}
