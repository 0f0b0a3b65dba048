import { canonicalJson, parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { describing, describingAt, fieldsOf, valueAt } from "../../jobs/table/fields.ts";
import type { FunctionDescription } from "../../prompters/prompter.ts";
import { readSchema } from "../../schema/read-schema.ts";
import type { Example } from "./example.ts";
import { keyOf } from "./groups.ts";

/** With fewer examples than this, a model learns their wording and not the choice. */
export const ENOUGH_EXAMPLES = 5;
const NAMES_LISTED = 10;

/** What the examples teach badly: functions and labels that have too few, and requests with two answers. */
export function coverageWarnings(examples: readonly Example[]): string[] {
  const offered = new Map(examples.flatMap(({ functions }) => functions.map((each) => [each.name, each])));
  const calls = examples.flatMap((example) => example.calls);
  const valuesOf = (name: string): JsonValue[] =>
    calls.filter((call) => call.name === name).map(({ argumentsJson }) => parseExactJson(argumentsJson));
  const counts = [...offered.keys()].map((name): Count => [name, valuesOf(name).length]);
  return [
    ...tooFew("these functions", counts),
    ...[...offered.values()].flatMap((each) => labelWarnings(each, valuesOf(each.name), offered.size > 1)),
    ...contradictions(examples),
  ];
}

type Count = readonly [name: string, count: number];

function tooFew(what: string, counts: readonly Count[]): string[] {
  const none = counts.filter(([, count]) => count === 0).map(([name]) => name);
  const few = counts
    .filter(([, count]) => count > 0 && count < ENOUGH_EXAMPLES)
    .map(([name, count]) => `${name} (${count})`);
  return [
    ...(none.length > 0 ? [`There are no examples of ${what}: ${listed(none)}.`] : []),
    ...(few.length > 0
      ? [`There are fewer than ${ENOUGH_EXAMPLES} examples of ${what}: ${listed(few)}.`]
      : []),
  ];
}

function labelWarnings(called: FunctionDescription, values: readonly JsonValue[], named: boolean): string[] {
  if (values.length === 0) return [];
  const root = readSchema(called.parameters);
  return fieldsOf([root]).flatMap((field) => {
    const nodes = describingAt([root], field.path);
    const labels = [...nodes, ...describing(nodes.flatMap(({ items }) => items ?? []))].flatMap(
      (node) => node.enum ?? [],
    );
    const used = values
      .flatMap((value) => valueAt(value, field) ?? [])
      .map((each) => stringifyExactJson(each));
    const counts = [
      ...new Set(labels.filter((label) => label !== null).map((label) => stringifyExactJson(label))),
    ].map((label): Count => [label, used.filter((each) => each === label).length]);
    return tooFew(`these values of ${named ? `${called.name}'s ` : ""}${field.name}`, counts);
  });
}

function contradictions(examples: readonly Example[]): string[] {
  const answerOf = ({ calls }: Example): string =>
    String(
      calls.map(({ name, argumentsJson }) => name + canonicalJson(parseExactJson(argumentsJson))).sort(),
    );
  const firsts = new Map<string, Example>();
  const pairs = examples.flatMap((example) => {
    const key = keyOf(example.messages) + example.functions.map(({ name }) => name).sort();
    const first = firsts.get(key) ?? example;
    firsts.set(key, first);
    return answerOf(first) === answerOf(example) ? [] : `${first.id} against ${example.id}`;
  });
  return pairs.length > 0 ? [`The same request has different answers: ${listed(pairs)}.`] : [];
}

function listed(names: readonly string[]): string {
  const more = names.length - NAMES_LISTED;
  return names.slice(0, NAMES_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
