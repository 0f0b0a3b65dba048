// Exact calls and an eval set's accepted answers, each as the other.

import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject, type JsonValue } from "../../core/json-schema.ts";
import { describingAt, fieldsOf } from "../../jobs/table/fields.ts";
import { readSchema } from "../../schema/read-schema.ts";
import type { AcceptedArguments, EvalCase, ExpectedCall } from "../eval-case.ts";
import type { ExampleCall } from "./example.ts";

export function answerOf({ name, argumentsJson }: ExampleCall): ExpectedCall {
  return { [name]: accepting(parseExactJson(argumentsJson)) as AcceptedArguments };
}

/** An argument that an example leaves out may also be null where its schema allows that: an empty cell is either. */
export function allowingNull({ answers, functions }: EvalCase): ExpectedCall[] {
  return answers.flatMap(Object.entries).map(([name, accepted]) => {
    const root = readSchema(functions.find((each) => each.name === name)?.parameters ?? {});
    const nullable = fieldsOf([root])
      .flatMap(({ path }) => path.slice(0, 1))
      .filter((key) =>
        describingAt([root], [key]).some((node) => node.type?.includes("null") || node.enum?.includes(null)),
      );
    return { [name]: { ...Object.fromEntries(nullable.map((key) => [key, ["", null]])), ...accepted } };
  });
}

/** The first accepted value of each argument. Where that is `""`, the argument is left out unless it is required. */
export function firstCalls({ answers, functions }: EvalCase): ExampleCall[] {
  return answers.flatMap(Object.entries).map(([name, accepted]) => {
    const { required } = functions.find((each) => each.name === name)?.parameters ?? {};
    return { name, argumentsJson: stringifyExactJson(firstOf(accepted, [required ?? []].flat())) };
  });
}

/** A member that is null may also be left out. */
function accepting(value: JsonValue): JsonValue {
  if (Array.isArray(value)) return value.map(accepting);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, member]) => [key, member === null ? [null, ""] : [accepting(member)]]),
  );
}

function firstOf(accepted: unknown, required: readonly unknown[] = []): unknown {
  if (Array.isArray(accepted)) return accepted.map((item) => firstOf(item));
  if (!isJsonObject(accepted)) return accepted;
  const members = Object.entries(accepted).flatMap(([key, listed]) => {
    const values: unknown[] = Array.isArray(listed) ? listed : [listed];
    if (required.includes(key)) return [[key, firstOf(values.find((value) => value !== "") ?? values[0])]];
    return values[0] === "" ? [] : [[key, firstOf(values[0])]];
  });
  return Object.fromEntries(members);
}
