import type { Input, Message } from "../../core/messages.ts";
import { BudgetTooSmallError } from "../../engine/errors.ts";
import { ContextOverflowError } from "../../models/errors.ts";
import { parseWith } from "../../schema/standard-schema.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import { ValidationError } from "../errors.ts";
import { isPlainZod } from "../plain-zod.ts";
import { type Judgement, judge, judgeRetry } from "../problems/judge.ts";
import { mendWords } from "../quoted-values/mend-words.ts";
import { readValues } from "../quoted-values/read-values.ts";
import type { Quote } from "../results.ts";
import type { WrittenDocument } from "./read-spans.ts";
import type { ActiveRequest } from "./request.ts";

export interface Checked extends Judgement {
  readonly attempt: WrittenDocument;
  /** Absent only beside problems. */
  readonly parsed?: { readonly value: unknown; readonly quotes: Quote[] };
}

export interface Retrying {
  /** Whether a value that nobody gave is a problem. */
  readonly mayAsk: boolean;
  again(input: Input): Promise<WrittenDocument>;
}

/**
 * Checks an attempt, and while it fails asks for another, with what was wrong added to the input. A problem ends
 * that: told that 1200 is too much, a model writes 500.
 */
export async function retryUntilValid(
  request: ActiveRequest,
  schema: CheckedSchema,
  first: WrittenDocument,
  { mayAsk, again }: Retrying,
): Promise<Checked> {
  const { options } = request.decoder;
  const { functionName } = schema.source;
  schema.habits.record(Object.keys(first.probabilities));
  let { input } = request;
  let refusal: string | undefined;
  let firstJson: string | undefined;
  for (let written = first, attempts = 1; ; attempts++) {
    const attempt = await mendWords(request, schema, written);
    firstJson ??= attempt.json;
    const ofWords = judge(request, schema, attempt, mayAsk);
    const words = schema.check(attempt.json);
    const { json, isValid, ...judgement } =
      "quotes" in words
        ? await readValues(request, schema, attempt.json, ofWords)
        : { ...ofWords, json: attempt.json, isValid: false };
    const checked = { attempt: { ...attempt, json }, ...judgement };
    // A refinement is the user's code, so it is not run on arguments that the caller will never get.
    if (judgement.problems.length > 0 && functionName !== undefined) return checked;
    // The model is free meanwhile, since a refinement may be slow, or may use the model itself.
    const verdict = "quotes" in words ? await parse(schema, json, isValid, words.quotes) : words;
    options.signal?.throwIfAborted();
    if ("value" in verdict) {
      const retry = refusal === undefined ? undefined : { first: firstJson, last: attempt.json, refusal };
      return {
        attempt: checked.attempt,
        parsed: verdict,
        ...(retry ? judgeRetry(request, schema, retry, judgement) : judgement),
      };
    }
    if (judgement.problems.length > 0) return checked;

    refusal ??= verdict.problem;
    const failure = new ValidationError(attempt.json, verdict.problem, functionName, attempts);
    if (attempts > request.retries || !schema.mayFail) throw failure;
    input = withFeedback(input, failure);
    try {
      written = await request.decoder.onModel(() => again(input));
    } catch (cause) {
      const hasNoRoom = cause instanceof BudgetTooSmallError || cause instanceof ContextOverflowError;
      throw hasNoRoom ? Object.assign(failure, { cause }) : cause;
    }
  }
}

/** Words that have no value fail any schema. It is skipped then, unless that would skip a refinement of the other values. */
async function parse(
  { source: { given } }: CheckedSchema,
  json: string,
  isValid: boolean,
  quotes: Quote[],
): Promise<NonNullable<Checked["parsed"]> | { problem: string }> {
  const parsed = await parseWith(!isValid && isPlainZod(given) ? true : given, JSON.parse(json));
  return "value" in parsed ? { ...parsed, quotes } : parsed;
}

/** A string stays a string, because a user's prompter may take nothing else. */
function withFeedback(input: Input, { json, problem, functionName }: ValidationError): Input {
  const subject =
    functionName === undefined ? `The answer ${json}` : `The call of ${functionName} with ${json}`;
  const feedback = `${subject} was rejected: ${problem}\nWrite it again, corrected.`;
  if (typeof input === "string") return `${input}\n\n${feedback}`;
  return [...input, { role: "user", content: feedback } satisfies Message];
}
