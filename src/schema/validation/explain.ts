import type { ErrorObject } from "ajv";
import { below } from "../json-pointer.ts";
import type { Problem } from "./instance.ts";

/** Ajv lists the errors inside these keywords before the keyword's own, which says what they mean. */
const ENCLOSING = new Set(["anyOf", "oneOf", "contains", "propertyNames"]);
const LISTED_ALTERNATIVES = 3;
/** Also keeps the message from growing with each level of alternatives. */
const MAX_MESSAGE_LENGTH = 300;

/** The first fault among Ajv's errors, in words that a model can act on. */
export function explain(errors: readonly ErrorObject[]): Problem {
  const isInside = (error: ErrorObject, outer: ErrorObject): boolean =>
    error.schemaPath.startsWith(`${outer.schemaPath}/`);
  const error =
    errors.find((outer) => ENCLOSING.has(outer.keyword) && isInside(errors[0], outer)) ?? errors[0];
  const { path, message } = problemOf(
    error,
    errors.filter((cause) => isInside(cause, error)),
  );
  // Of several alternatives, the one of the value's own type says most.
  const causes = errors.filter((cause) => isInside(cause, error)).map(keywordOf);
  return {
    path,
    keyword: causes.find((keyword) => keyword !== "type") ?? keywordOf(error),
    message: message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message,
  };
}

function keywordOf({ keyword, params }: ErrorObject): string {
  return params.keyword ?? keyword;
}

export function inWords({ path, message }: Problem): string {
  return path === "" ? message : `${path} ${message}`;
}

function problemOf(error: ErrorObject, causes: readonly ErrorObject[] = []): Problem {
  const { keyword, params, instancePath: path, message = "is invalid" } = error;
  switch (keyword) {
    case "additionalProperties":
      return { path: below(path, params.additionalProperty), message: "is not allowed" };
    case "false schema":
      return { path, message: "is not allowed" };
    case "not":
      return { path, message: 'must not match the schema under "not"' };
    case "propertyNames":
      return {
        path: below(path, params.propertyName),
        message: `has a name that ${problemOf(causes[0]).message}`,
      };
    case "anyOf":
    case "oneOf":
      return params.passingSchemas
        ? { path, message: "must match only one of the alternatives, but matches several" }
        : { path, message: `must match an alternative: ${alternatives(error, causes)}` };
    default:
      return { path: path + (params.path ?? ""), message };
  }
}

/** The first fault of each branch, the deepest first: those branches came closest. */
function alternatives({ schemaPath }: ErrorObject, causes: readonly ErrorObject[]): string {
  const byBranch = new Map<number, Problem>();
  for (const cause of causes) {
    const branch = Number.parseInt(cause.schemaPath.slice(schemaPath.length + 1), 10);
    if (!byBranch.has(branch)) byBranch.set(branch, problemOf(cause));
  }
  const depth = ({ path }: Problem): number => path.split("/").length;
  const faults = [...byBranch.values()].sort((left, right) => depth(right) - depth(left));
  return [...new Set(faults.map(inWords))].slice(0, LISTED_ALTERNATIVES).join(", or ");
}
