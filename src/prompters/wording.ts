// Every sentence that the built-in prompters add. Each word costs prefill time on every new prompt.

import type { JsonSchemaObject } from "../core/json-schema.ts";
import { type TextFormat, writeCalls } from "./formats/text-format.ts";
import type { Thinking } from "./formats/thinking.ts";
import type { FunctionDescription } from "./prompter.ts";

export function offerFunctions(functions: readonly FunctionDescription[], format: TextFormat): string {
  return [
    "You can call these functions:",
    ...functions.map(({ name, description, parameters }) => json({ name, description, parameters })),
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
  return `JSON Schema of the parameters: ${json(parameters)}`;
}

export function askForOutput(schema: JsonSchemaObject, mayCall: boolean): string {
  return `${mayCall ? "Give your final answer" : "Answer"} as JSON that matches this schema: ${json(schema)}`;
}

export function askToThink({ open, close }: Thinking): string {
  return `First think step by step between ${open} and ${close}, then reply.`;
}

/** Compact JSON. `JSON.stringify` alone throws on a bigint, which a schema may hold as a bound. */
function json(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(json).join(",")}]`;
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${entries.map(([key, member]) => `${json(key)}:${json(member)}`).join(",")}}`;
}
