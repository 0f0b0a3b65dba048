import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import { once } from "../core/once.ts";
import { NO_PARAMETERS } from "../generator/functions.ts";
import { readSchema } from "../schema/read-schema.ts";
import { createValidator } from "../schema/validator.ts";
import { EvalSetError } from "./errors.ts";
import type { EvalCase } from "./eval-case.ts";

const STRING = { type: "string" };
const MESSAGE = {
  type: "object",
  required: ["role"],
  properties: { role: { enum: ["system", "developer", "user", "assistant", "tool"] } },
};
const LABEL = { type: ["string", "integer", "null"] };
const BARE_FUNCTION = {
  type: "object",
  required: ["name"],
  properties: {
    name: STRING,
    description: { type: ["string", "null"] },
    parameters: { type: ["object", "null"] },
  },
};
/** Bare, or in OpenAI's wrapping. */
const FUNCTION = {
  if: { type: "object", required: ["function"] },
  then: { properties: { function: BARE_FUNCTION } },
  else: BARE_FUNCTION,
};
const EXPECTED_CALL = {
  type: "object",
  minProperties: 1,
  maxProperties: 1,
  additionalProperties: { type: "object", additionalProperties: { type: "array" } },
};
const CASE = {
  type: "object",
  required: ["messages", "functions", "answers"],
  properties: {
    id: LABEL,
    category: LABEL,
    messages: { type: "array", minItems: 1, items: MESSAGE },
    functions: { type: "array", items: FUNCTION },
    answers: { type: "array", items: EXPECTED_CALL },
    expects: { enum: ["ask", "decline", null] },
    exactLabels: { type: "boolean" },
  },
};
const validator = once(() => createValidator(readSchema(CASE)));

/** Reads a case from its line in a file. */
export function parseCase(json: string, defaultId: string): EvalCase {
  validate(json);
  return normalize(parseExactJson(json) as unknown as EvalCase, defaultId);
}

/** Holds a case that was made in code to the same rules. */
export function checkCase(evalCase: EvalCase, defaultId: string): EvalCase {
  validate(stringifyExactJson(evalCase));
  return normalize(evalCase, defaultId);
}

function validate(json: string): void {
  const problem = validator()(json);
  if (problem) throw new EvalSetError(problem);
}

/** Fills in the defaults, and checks what the schema above cannot. */
function normalize(evalCase: EvalCase, defaultId: string): EvalCase {
  const { id, category, messages, answers, expects, exactLabels } = evalCase;
  if (expects && answers.length > 0) throw new EvalSetError('"expects" is for a case where no call is due');
  const functions = evalCase.functions.map(
    (each) => ("function" in each ? each.function : each) as typeof each,
  );
  const names = functions.map(({ name }) => name);
  const unknown = answers.flatMap(Object.keys).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new EvalSetError(`an answer calls "${unknown}", but the functions are: ${names.join(", ")}`);
  }
  const described = functions.map(({ name, description, parameters: given }) => {
    const parameters = given ?? NO_PARAMETERS;
    // A malformed schema is the set's fault, and must not be counted against the model.
    readSchema(parameters, { functionName: name });
    return { name, description: description ?? undefined, parameters };
  });
  const labels = { id: String(id ?? defaultId), category: String(category ?? "uncategorized") };
  return {
    ...labels,
    messages,
    functions: described,
    answers,
    ...(expects && { expects }),
    ...(exactLabels && { exactLabels }),
  };
}
