import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonValue } from "../core/json-schema.ts";
import { describingAt } from "../jobs/table/fields.ts";
import { readSchema } from "../schema/read-schema.ts";
import type { EvalCall, EvalCase } from "./eval-case.ts";
import { labelsIn, wrongMembers } from "./match-arguments.ts";
import type { CaseResult } from "./run-cases.ts";

export interface Confusion {
  /** `"function"`, or an argument, after its function's name if there is a choice. */
  readonly subject: string;
  /** Functions and labels are named. Any other value is "a value", "another value" or "nothing". */
  readonly expected: string;
  readonly got: string;
  readonly count: number;
}

type Mistake = readonly [subject: string, expected: string, got: string];

/** The mistakes that were made most often. A result belongs to the case with its id. */
export function commonestConfusions(
  cases: readonly EvalCase[],
  results: readonly CaseResult[],
  limit = 10,
): Confusion[] {
  const byId = new Map(cases.map((each) => [each.id, each]));
  const counts = new Map<string, Confusion>();
  for (const result of results) {
    const evalCase = byId.get(result.id);
    if (!evalCase || result.wrong === undefined || result.threw) continue;
    for (const [subject, expected, got] of mistakesIn(evalCase, result)) {
      const key = JSON.stringify([subject, expected, got]);
      counts.set(key, { subject, expected, got, count: (counts.get(key)?.count ?? 0) + 1 });
    }
  }
  return [...counts.values()].sort((a, b) => b.count - a.count).slice(0, limit);
}

function mistakesIn(
  evalCase: EvalCase,
  { calls, rightCalls, outcome, problems = [] }: CaseResult,
): Mistake[] {
  const names = (list: readonly string[]): string => list.toSorted().join(" + ");
  const due = names(evalCase.answers.flatMap(Object.keys));
  const made = names(calls.map(({ name }) => name));
  if (due !== "" && made === "" && problems.length > 0) {
    return problems.map(({ name = "", path, reason }) => [
      subjectOf(evalCase, name, path.split("/")[1] ?? ""),
      "a value",
      reason === "missing" ? "a question" : "a forbidden value",
    ]);
  }
  if (due === "" || due !== made) {
    const none = { ask: "a question", decline: "a refusal", either: "no call" };
    const instead = outcome === "asked" ? none.ask : evalCase.expects ? none.decline : none.either;
    return [["function", due || none[evalCase.expects ?? "either"], made || instead]];
  }
  return calls.flatMap((call, index) => (rightCalls[index] ? [] : argumentMistakes(evalCase, call)));
}

/** Against the expected call of that name that it is nearest to. */
function argumentMistakes(evalCase: EvalCase, { name, argumentsJson }: EvalCall): Mistake[] {
  const parameters = evalCase.functions.find((each) => each.name === name)?.parameters ?? {};
  const given: Record<string, JsonValue> = Object(parseExactJson(argumentsJson));
  const labels = labelsIn(parameters, evalCase);
  const [{ accepted, keys }] = evalCase.answers
    .flatMap((answer) => (Object.hasOwn(answer, name) ? [answer[name]] : []))
    .map((each) => ({ accepted: each, keys: wrongMembers(given, each, labels) }))
    .sort((a, b) => a.keys.length - b.keys.length);
  const root = readSchema(parameters);
  return keys.map((key) => {
    const isLabel = describingAt([root], [key]).some((node) => node.enum || node.type?.includes("boolean"));
    const shown = (value: JsonValue | undefined, free: string): string =>
      (value ?? "") === "" ? "nothing" : isLabel ? stringifyExactJson(value) : free;
    const expected = shown(accepted[key]?.[0], "a value");
    const got = shown(given[key], expected === "nothing" ? "a value" : "another value");
    return [subjectOf(evalCase, name, key), expected, got];
  });
}

function subjectOf({ functions }: EvalCase, name: string, key: string): string {
  return functions.length > 1 ? `${name}.${key}` : key;
}
