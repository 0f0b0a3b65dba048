// Problems, with their sentences for the user.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject, JsonValue } from "../../core/json-schema.ts";
import { shorten } from "../../core/shorten.ts";
import type { Disagreement } from "../../engine/decode/decoding.ts";
import { inWords } from "../../schema/validation/explain.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import type { Problem } from "../results.ts";
import { annotationsAt, nodesAt } from "./annotations.ts";
import { type Path, pointerOf, valueAt, withValue } from "./json-paths.ts";

type BrokenRule = NonNullable<ReturnType<CheckedSchema["findProblem"]>>;

/** The validator writes for programmers and models. */
const PLAINER: readonly (readonly [RegExp, string])[] = [
  [/must match an alternative: (?:must be null, or )?|, or must be null/g, ""],
  [/must be <=/g, "must be at most"],
  [/must be >=/g, "must be at least"],
  [/must be </g, "must be less than"],
  [/must be >/g, "must be more than"],
  [/must be (?=integer|array|object)/g, "must be an "],
  [/must be (?=number|string|boolean)/g, "must be a "],
  [/must NOT/g, "must not"],
  [/(?<=than 1 )(item|character)s/g, "$1"],
  [/must match pattern ".{40,}/gs, "does not have the form that is required"],
];

const LISTED_CHOICES = 8;

export function invalid(schema: CheckedSchema, json: string, disagreement: Disagreement): Problem {
  const { path, meant = null, meanings = [], extraItem } = disagreement;
  const items = extraItem && (valueAt(parseExactJson(json), path) as JsonValue[]);
  const value = items ? [...items, meant] : meant;
  const broken = schema.findProblem(withValue(json, path, value));
  const annotations = annotationsAt(schema.source, path);
  const isQuote = !broken && annotations.some((each) => each["x-quote"] === true);
  const kind = nodesAt(schema.masked.root, path).flatMap(
    ({ pointer }) => schema.source.quoted?.values.get(pointer)?.kind ?? [],
  )[0];
  const isNoValue = kind !== undefined && broken?.keyword === "pattern";
  const format = annotation(annotations, "format");
  const why = (): string => {
    if (meanings.length > 1) return `it could mean ${meanings.join(" or ")}`;
    if (isQuote) return "it must be whole words of the request";
    if (!broken) return "the model's call syntax cannot hold it";
    if (isNoValue) return `it is not a ${kind.replace("date-time", "date")}`;
    if (format && ["pattern", "format"].includes(String(broken.keyword)))
      return `it is not a valid ${format}`;
    return plainRule(path, broken);
  };
  const keyword = isQuote || isNoValue ? "x-quote" : broken?.keyword;
  const problem = { ...rejection(schema, path, value, why()), ...(keyword !== undefined && { keyword }) };
  if (!items) return problem;
  // Of an item that is a container, only the start is known.
  const { meant: _, ...withoutMeant } = problem;
  const message = `I cannot add ${shown(meant)} to ${labelOf(path) || "the list"}: ${why()}.`;
  return { ...(extraItem === "scalar" ? problem : withoutMeant), message };
}

/** A value that was read from a quotation, and breaks a rule. */
export function forbidden(schema: CheckedSchema, path: Path, meant: JsonValue, broken: BrokenRule): Problem {
  const { keyword } = broken;
  return { ...rejection(schema, path, meant, plainRule(path, broken)), ...(keyword && { keyword }) };
}

function plainRule(path: Path, broken: BrokenRule): string {
  const rule =
    broken.path !== "" && broken.path === pointerOf(path) ? `it ${broken.message}` : inWords(broken);
  return PLAINER.reduce((text, [technical, plain]) => text.replace(technical, plain), rule);
}

export function rejection(schema: CheckedSchema, path: Path, meant: JsonValue, why: string): Problem {
  const place = path.length > 0 ? ` for ${labelOf(path)}` : "";
  const message = `I cannot use ${shown(meant)}${place}: ${why.replace(/\.$/, "")}.`;
  // A problem goes into logs and HTTP bodies, where a bigint cannot.
  const plain = JSON.stringify(meant, (_key, value) => (typeof value === "bigint" ? String(value) : value));
  return { ...placeOf(schema, path), reason: "invalid", meant: JSON.parse(plain), message };
}

export function declined(said: string): Problem {
  return {
    path: "",
    reason: "invalid",
    message: `The model makes no call for this. It says: ${shown(said)}`,
  };
}

export function notOnOffer(name: string): Problem {
  return {
    name,
    path: "",
    reason: "invalid",
    message: `I cannot use ${shown(name)}: it is not on offer here.`,
  };
}

export function question(schema: CheckedSchema, path: Path): Problem {
  const annotations = annotationsAt(schema.source, path);
  const [sentence] = String(annotation(annotations, "description") ?? "").split(
    /(?<!\be\.g|\bi\.e)\.(?:\s|$)|\n/,
  );
  const hint = sentence.trim() === "" ? "" : ` (${shorten(sentence.trim(), 160)})`;
  const listed = annotation(annotations, "enum");
  const choices =
    Array.isArray(listed) && listed.length <= LISTED_CHOICES ? `: ${listed.map(shown).join(" or ")}` : "";
  return {
    ...placeOf(schema, path),
    reason: "missing",
    message: `What should I use for ${labelOf(path)}${hint}${choices}?`,
  };
}

function annotation(annotations: readonly JsonSchemaObject[], keyword: string): unknown {
  return annotations.find((each) => each[keyword] !== undefined)?.[keyword];
}

function placeOf({ source: { functionName } }: CheckedSchema, path: Path): Pick<Problem, "name" | "path"> {
  return { ...(functionName !== undefined && { name: functionName }), path: pointerOf(path) };
}

function shown(value: JsonValue): string {
  return shorten(stringifyExactJson(value), 100);
}

function labelOf(path: Path): string {
  return path.length === 0 ? "" : JSON.stringify(shorten(path.join("."), 100));
}
