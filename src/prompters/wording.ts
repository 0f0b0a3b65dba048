// Every sentence that the built-in prompters add. Each word costs prefill time on every new prompt.

import { stringifyExactJson } from "../core/exact-json.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { type TextFormat, writeCalls } from "./formats/text-format.ts";
import type { Thinking } from "./formats/thinking.ts";
import type { FunctionDescription } from "./prompter.ts";

export function offerFunctions(functions: readonly FunctionDescription[], format: TextFormat): string {
  return [
    "You can call these functions:",
    ...functions.map(({ name, description, parameters }) =>
      stringifyExactJson({ name, description, parameters }),
    ),
    "",
    "To call a function, reply with:",
    writeCalls([{ name: "function_name", arguments: '{"parameter": "value"}' }], format),
    "If no function is needed, answer in plain text.",
  ].join("\n");
}

export function reportResult(result: string, functionName = "the function"): string {
  return `Result of ${functionName}: ${result}`;
}

export function spellOutParameters(parameters: JsonSchemaObject): string {
  return `JSON Schema of the parameters: ${stringifyExactJson(parameters)}`;
}

export function askForOutput(schema: JsonSchemaObject, mayCall: boolean): string {
  const answer = mayCall ? "Give your final answer" : "Answer";
  return `${answer} as JSON that matches this schema: ${stringifyExactJson(schema)}`;
}

export function askToThink({ open, close }: Thinking): string {
  return `First think step by step between ${open} and ${close}, then reply.`;
}
