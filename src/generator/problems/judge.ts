// Turns what the referee noted, and what nobody said, into problems for the caller and marks on the result.

import { parseExactJson } from "../../core/exact-json.ts";
import { fold } from "../../engine/values/mentions.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { Problem } from "../results.ts";
import type { WrittenDocument } from "../stages/read-spans.ts";
import type { ActiveRequest } from "../stages/request.ts";
import { pointerOf, scalarsIn, valueAt } from "./json-paths.ts";
import { missingValues } from "./missing.ts";
import { Support } from "./support.ts";
import { invalid, question, rejection } from "./wording.ts";

export interface Judgement {
  readonly problems: Problem[];
  /** Pointers to the values that are not what the model set out to write. */
  readonly coerced: string[];
}

/** @param mayAsk Whether the model could have chosen not to call. A value that nobody gave is then a problem. */
export function judge(
  request: ActiveRequest,
  schema: CheckedSchema,
  written: WrittenDocument,
  mayAsk: boolean,
): Judgement {
  const { json, disagreements } = written;
  const missing = mayAsk ? missingValues(request.decoder.texts, schema, written) : [];
  const asked = new Set(missing.map(pointerOf));
  const forbidden = disagreements.filter(
    ({ kind, path }) => kind === "forbidden" && !asked.has(pointerOf(path)),
  );
  const problems = [
    ...forbidden.map((each) => invalid(schema, json, each)),
    ...missing.map((path) => question(schema, path)),
  ];
  const coerced = new Set([...disagreements.map(({ path }) => pointerOf(path)), ...asked]);
  return { problems: request.coerce ? [] : problems, coerced: [...coerced] };
}

/** A retry may not put another value in the place of one that the conversation gave. */
export function judgeRetry(
  { decoder, coerce }: ActiveRequest,
  schema: CheckedSchema,
  { first, last, refusal }: Readonly<Record<"first" | "last" | "refusal", string>>,
  { problems, coerced }: Judgement,
): Judgement {
  const support = new Support(decoder.texts);
  const after = parseExactJson(last);
  const replaced = [...scalarsIn(parseExactJson(first))].filter(([path, meant]) => {
    const value = valueAt(after, path);
    const isKept =
      typeof meant === "string" && typeof value === "string"
        ? fold(value).includes(fold(meant))
        : value === meant;
    return !isKept && support.states(meant) && !(value !== undefined && support.states(value));
  });
  const added = replaced.map(([path, meant]) => rejection(schema, path, meant, refusal));
  return {
    problems: coerce ? problems : [...problems, ...added],
    coerced: [...new Set([...coerced, ...added.map(({ path }) => path)])],
  };
}
