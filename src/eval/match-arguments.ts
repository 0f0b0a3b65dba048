// The Berkeley Function Calling Leaderboard's rules for arguments, applied at every depth.

import { jsonEquals, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonSchemaObject, JsonValue } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { readSchema } from "../schema/read-schema.ts";
import { parentsOf } from "../schema/subschemas.ts";
import type { AcceptedArguments, EvalCase } from "./eval-case.ts";

type JsonObject = { readonly [key: string]: JsonValue };

/** Values that are equal only to themselves. */
type Labels = ReadonlySet<JsonValue>;

const OMITTED = "";

export function labelsIn(
  parameters: JsonSchemaObject,
  { exactLabels }: Pick<EvalCase, "exactLabels">,
): Labels {
  return new Set(
    exactLabels ? [...parentsOf(readSchema(parameters)).keys()].flatMap((node) => node.enum ?? []) : [],
  );
}

/** Why the arguments are wrong, or undefined if they are right. */
export function argumentsMismatch(
  given: JsonValue,
  accepted: AcceptedArguments,
  parameters: JsonSchemaObject,
  labels: Labels = new Set(),
): string | undefined {
  if (!isJsonObject(given)) return "the arguments are not an object";
  const { required = [], properties } = parameters as {
    required?: readonly string[];
    properties?: Readonly<Record<string, JsonSchemaObject>>;
  };
  // The schema outranks the answers where the two disagree.
  const missing = required.find((key) => !Object.hasOwn(given, key));
  if (missing !== undefined) return `${missing} is missing`;
  const undeclared = properties && Object.keys(given).find((key) => !Object.hasOwn(properties, key));
  if (undeclared !== undefined) return `${undeclared} is not expected`;

  const choices = Object.entries(accepted).map(([key, values]) => [
    key,
    Object.hasOwn(given, key) ? values.flatMap((value) => asGiven(value, properties?.[key]?.type)) : values,
  ]);
  return objectMismatch(given, Object.fromEntries(choices), labels);
}

/** The keys of all members that are wrong, missing or not expected. */
export function wrongMembers(given: JsonObject, accepted: JsonObject, labels: Labels): string[] {
  const only = (object: JsonObject, key: string): JsonObject =>
    Object.hasOwn(object, key) ? { [key]: object[key] } : {};
  return Object.keys({ ...accepted, ...given }).filter((key) =>
    objectMismatch(only(given, key), only(accepted, key), labels),
  );
}

/** An argument that may be left out may also be given as an empty string or list, if that is its type. */
function asGiven(accepted: JsonValue, type: unknown = "string"): JsonValue[] {
  if (accepted !== OMITTED) return [accepted];
  const types = [type].flat();
  return [...(types.includes("string") ? [""] : []), ...(types.includes("array") ? [[]] : [])];
}

function objectMismatch(given: JsonObject, accepted: JsonObject, labels: Labels): string | undefined {
  const extra = Object.keys(given).find((key) => !Object.hasOwn(accepted, key));
  if (extra !== undefined) return `${extra} is not expected`;
  for (const [key, listed] of Object.entries(accepted)) {
    // Deep inside an answer, a single value may stand without its list.
    const values: readonly JsonValue[] = Array.isArray(listed) ? listed : [listed];
    if (!Object.hasOwn(given, key)) {
      if (!values.includes(OMITTED)) return `${key} is missing`;
    } else if (!values.some((value) => matches(given[key], value, labels))) {
      return `${key} is ${stringifyExactJson(given[key])}, not one of ${stringifyExactJson(values)}`;
    }
  }
  return undefined;
}

function matches(given: JsonValue, accepted: JsonValue, labels: Labels): boolean {
  if (labels.has(given) && labels.has(accepted)) return given === accepted;
  if (typeof accepted === "string") return typeof given === "string" && loosen(given) === loosen(accepted);
  if (isJsonObject(accepted))
    return isJsonObject(given) && objectMismatch(given, accepted, labels) === undefined;
  if (!Array.isArray(accepted) || !Array.isArray(given)) return jsonEquals(given, accepted);
  return (
    given.length === accepted.length && given.every((item, index) => matches(item, accepted[index], labels))
  );
}

function loosen(text: string): string {
  return text
    .replace(/[ ,./\-_*^]/g, "")
    .toLowerCase()
    .replaceAll("'", '"');
}
