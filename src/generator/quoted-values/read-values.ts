// Puts numbers and dates in the place of the words that the model quoted, and checks them by the user's schema.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import type { MarkedString } from "../../schema/validation/marked-strings.ts";
import { createProblemFinder } from "../../schema/validator.ts";
import type { CheckedSchema, ReadSchema } from "../checked-schema.ts";
import { inPlace, nodesAt } from "../problems/annotations.ts";
import { type Path, valueAt } from "../problems/json-paths.ts";
import type { Judgement } from "../problems/judge.ts";
import { forbidden, rejection } from "../problems/wording.ts";
import type { Problem } from "../results.ts";
import type { ActiveRequest } from "../stages/request.ts";
import { readWords } from "./phrases.ts";
import type { ReadingOptions } from "./reading.ts";
import type { QuotedValue } from "./string-schema.ts";

export interface WithValues extends Judgement {
  /** Words that have no valid value, not even a close one, stay as they are. */
  readonly json: string;
  /** Whether no such words are left. */
  readonly isValid: boolean;
}

interface Outcome {
  /** The value, or else the closest valid one. */
  readonly json: string | undefined;
  readonly problem?: Problem | undefined;
  readonly isFilledIn?: boolean | undefined;
}

/** @param judged What was found of the words themselves. */
export async function readValues(
  request: ActiveRequest,
  schema: CheckedSchema,
  json: string,
  judged: Judgement,
): Promise<WithValues> {
  const { quoted, root } = schema.source;
  if (!quoted) return { ...judged, json, isValid: true };
  const top = { value: parseExactJson(json) };
  const [problems, coerced] = [[...judged.problems], new Set(judged.coerced)];
  const report = (problem: Problem): void => {
    if (!problems.some(({ path }) => path === problem.path)) problems.push(problem);
  };
  let isValid = true;
  for (const string of schema.markedIn(json)) {
    const outcomes = await Promise.all(
      string.pointers.flatMap((pointer) => {
        const value = quoted.values.get(pointer);
        return value ? outcomeOf(schema, string, value, request.reading) : [];
      }),
    );
    // Under an `anyOf`, words that are no value may be valid as they are.
    const mayBeText = !string.mustQuote && takesText(schema.source, keysOf(string.path), string.text);
    const outcome = outcomes.find(({ problem }) => !problem) ?? (mayBeText ? undefined : outcomes[0]);
    if (!outcome) continue;
    const { problem, isFilledIn } = outcome;
    if (problem && (!request.coerce || outcome.json === undefined)) report(problem);
    if (problem || isFilledIn) coerced.add(string.path);
    const keys = ["value", ...keysOf(string.path)];
    if (outcome.json === undefined) isValid = false;
    else Object(valueAt(top, keys.slice(0, -1)))[String(keys.at(-1))] = parseExactJson(outcome.json);
  }

  const result = stringifyExactJson(top.value);
  // A rule over several values, such as `uniqueItems`, saw only their words so far.
  const broken = isValid ? finderOf(root)(result) : undefined;
  if (broken) {
    const path = keysOf(broken.path);
    report(forbidden(schema, path, valueAt(top.value, path) ?? null, broken));
  }
  return { json: result, problems, coerced: [...coerced], isValid: isValid && !broken };
}

function takesText({ root }: ReadSchema, path: Path, text: string): boolean {
  return nodesAt(root, path).some((node) => node.type && !finderOf(node)(JSON.stringify(text)));
}

async function outcomeOf(
  schema: CheckedSchema,
  { path: pointer, text }: MarkedString,
  { node, kind }: QuotedValue,
  options: ReadingOptions,
): Promise<Outcome> {
  const { json: local, doubt, isFilledIn } = await readWords(text, kind, options);
  const json = local && kind === "date-time" ? inAllowedZone(local, node) : local;
  const path = keysOf(pointer);
  const broken = json === undefined ? undefined : finderOf(node)(json);
  const closest = json !== undefined && broken ? closestTo(json, node) : json;
  if (json === undefined || doubt !== undefined)
    return {
      json: closest,
      problem: { ...rejection(schema, path, text, String(doubt)), keyword: "x-quote" },
    };
  const message = broken?.message.replace(/^the value /, "") ?? "";
  const problem =
    broken && forbidden(schema, path, parseExactJson(json), { ...broken, path: pointer, message });
  return { json: closest, problem, isFilledIn };
}

/** zod's `datetime()` takes only UTC, which is another spelling of the same moment. */
function inAllowedZone(json: string, node: SchemaNode): string {
  if (!finderOf(node)(json)) return json;
  const utc = JSON.stringify(new Date(JSON.parse(json)));
  const spellings = utc === "null" ? [] : [utc.replace(".000Z", "Z"), utc];
  return spellings.find((each) => !finderOf(node)(each)) ?? json;
}

/** Only numbers have one. */
function closestTo(json: string, node: SchemaNode): string | undefined {
  const meant = Number(json);
  if (Number.isNaN(meant)) return undefined;
  const nodes = inPlace([node]);
  const bounds = nodes.flatMap((each): (JsonValue | undefined)[] => [
    ...[each.minimum, each.maximum, each.exclusiveMinimum, each.exclusiveMaximum],
    ...(each.enum ?? []),
  ]);
  const step = Number(nodes.find((each) => each.multipleOf)?.multipleOf ?? 1);
  const onSteps = (number: number): number[] =>
    [0, 1, -1].map((more) => Number(((Math.round(number / step) + more) * step).toPrecision(15)));
  return [meant, ...bounds.filter((bound) => typeof bound === "number")]
    .flatMap((number) => [number, ...onSteps(number)])
    .sort((a, b) => Math.abs(a - meant) - Math.abs(b - meant))
    .map(String)
    .find((each) => !finderOf(node)(each));
}

const finders = new WeakMap<SchemaNode, ReturnType<typeof createProblemFinder>>();

function finderOf(node: SchemaNode): ReturnType<typeof createProblemFinder> {
  const finder = finders.get(node) ?? createProblemFinder(node);
  finders.set(node, finder);
  return finder;
}
