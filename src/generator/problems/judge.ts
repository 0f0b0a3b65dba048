// Turns what the referee noted, and what nobody said, into problems for the caller and marks on the result.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { shorten } from "../../core/shorten.ts";
import type { Disagreement } from "../../engine/decode/decoding.ts";
import { fold } from "../../engine/values/mentions.ts";
import { inWords } from "../../schema/validation/explain.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { Problem } from "../results.ts";
import type { WrittenDocument } from "../stages/read-spans.ts";
import type { ActiveRequest } from "../stages/request.ts";
import { annotationsAt } from "./annotations.ts";
import { type Path, pointerOf, scalarsIn, valueAt, withValue } from "./json-paths.ts";
import { missingValues } from "./missing.ts";
import { Support } from "./support.ts";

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
  const { json, disagreements, isCut } = written;
  const missing = mayAsk && !isCut ? missingValues(request.decoder.texts, schema, written) : [];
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

const SIGNS: Readonly<Record<string, string>> = {
  "<=": "at most",
  ">=": "at least",
  "<": "less than",
  ">": "more than",
};

function invalid(
  schema: CheckedSchema,
  json: string,
  { path, meant = null, meanings = [], isExtraItem }: Disagreement,
): Problem {
  const items = isExtraItem ? (valueAt(parseExactJson(json), path) as JsonValue[]) : undefined;
  const value = items ? [...items, meant] : meant;
  const broken = schema.findProblem(withValue(json, path, value));
  const isQuote = !broken && annotationsAt(schema.source, path).some((each) => each["x-quote"] === true);
  const why = (): string => {
    if (meanings.length > 1) return `it could mean ${meanings.join(" or ")}`;
    if (!broken)
      return isQuote ? "it must be whole words of the request" : "the model's call syntax cannot hold it";
    const rule =
      broken.path !== "" && broken.path === pointerOf(path) ? `it ${broken.message}` : inWords(broken);
    return rule.replace(/(?<=must be )[<>]=?/g, (sign) => SIGNS[sign]).replace("must NOT", "must not");
  };
  const keyword = isQuote ? "x-quote" : broken?.keyword;
  return { ...rejection(schema, path, value, why()), ...(keyword !== undefined && { keyword }) };
}

function rejection(schema: CheckedSchema, path: Path, meant: JsonValue, why: string): Problem {
  const place = path.length > 0 ? ` for ${labelOf(path)}` : "";
  const message = `I cannot use ${shorten(stringifyExactJson(meant), 100)}${place}: ${why.replace(/\.$/, "")}.`;
  // A problem goes into logs and HTTP bodies, where a bigint cannot.
  const plain = JSON.parse(
    JSON.stringify(meant, (_key, value) => (typeof value === "bigint" ? String(value) : value)),
  );
  return { ...placeOf(schema, path), reason: "invalid", meant: plain, message };
}

function question(schema: CheckedSchema, path: Path): Problem {
  const description = annotationsAt(schema.source, path).find(
    (each) => typeof each.description === "string",
  )?.description;
  const [sentence] = String(description ?? "").split(/(?<!\be\.g|\bi\.e)\.(?:\s|$)|\n/);
  const hint = sentence.trim() === "" ? "" : ` (${shorten(sentence.trim(), 160)})`;
  return {
    ...placeOf(schema, path),
    reason: "missing",
    message: `What should I use for ${labelOf(path)}${hint}?`,
  };
}

function placeOf({ source: { functionName } }: CheckedSchema, path: Path): Pick<Problem, "name" | "path"> {
  return { ...(functionName !== undefined && { name: functionName }), path: pointerOf(path) };
}

function labelOf(path: Path): string {
  return JSON.stringify(shorten(path.join("."), 100));
}
