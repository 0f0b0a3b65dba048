// Every sentence that the built-in prompters add. Each word costs prefill time on every new prompt.

import { stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import type { TextFormat } from "../formats/text-format.ts";
import type { Thinking } from "../formats/thinking.ts";
import { writeCalls } from "../formats/write-calls.ts";
import type { FunctionDescription } from "../prompter.ts";
import { listFunctions } from "./function-list.ts";

/** Give the `format` where no example turns have shown it. */
export function offerFunctions(functions: readonly FunctionDescription[], format?: TextFormat): string {
  const sample = { name: "function_name", arguments: '{"parameter": "value"}' };
  return [
    "This is a new conversation. You can call these functions:",
    listFunctions(functions),
    ...(format ? [`To call a function, reply with:\n${writeCalls([sample], format)}`] : []),
    "Call a function if one fits the request. Otherwise answer in plain text.",
  ].join("\n\n");
}

export function reportResult(result: string, functionName = "the function"): string {
  return `Result of ${functionName}: ${result}`;
}

export function spellOutParameters(parameters: JsonSchemaObject): string {
  return `JSON Schema of the parameters: ${stringifyExactJson(parameters)}`;
}

/** Without `$schema`, which zod writes first, and which a small model would copy. */
export function askForOutput({ $schema: _, ...schema }: JsonSchemaObject, mayCall: boolean): string {
  const answer = mayCall ? "Give your final answer" : "Answer";
  // Asked for JSON, a small model writes an object, and mostly the schema itself.
  if (schema.enum || ["integer", "number", "boolean", "string"].includes(String(schema.type))) {
    const reply = mayCall ? "In the end, reply" : "Reply";
    const kind = typeof schema.type === "string" ? schema.type : "value";
    return `${reply} with only the answer, a single ${kind}, and no object around it. It must match this schema: ${stringifyExactJson(schema)}`;
  }
  return `${answer} as JSON that matches this schema: ${stringifyExactJson(schema)}`;
}

/** A trained model's prompt shows no functions, so only this tells it that none is on offer. It is trained on it. */
export const ASK_FOR_TEXT = "Reply in plain text.";

export function askToThink({ open, close }: Thinking): string {
  return `First think step by step between ${open.trim()} and ${close.trim()}, then reply.`;
}
