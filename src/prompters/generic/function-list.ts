// Functions as a list in plain words. Shown JSON Schema, a model that was not trained on it copies the
// schema's own keys into its arguments. The list is also shorter.

import { stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import type { FunctionDescription } from "../prompter.ts";

interface Outline {
  /** The type, and then every other keyword. */
  readonly notes: readonly string[];
  /** A line for each property, at any depth. */
  readonly members: readonly string[];
}

export function listFunctions(functions: readonly FunctionDescription[]): string {
  const entries = functions.map(({ name, description, parameters: { type: _, $schema, ...parameters } }) => {
    const { notes, members } = outline(parameters);
    // The name is spelled as in a call, or a small model takes `"name"` for an argument.
    const about = description ? `, "description": ${JSON.stringify(description)}` : "";
    return [`{"name": ${JSON.stringify(name)}${about}}`, ...members, ...notes].join("\n");
  });
  return entries.join("\n\n");
}

function entry(name: string, notes: readonly string[], description: unknown): string {
  return name + (notes.length > 0 ? ` (${notes.join(", ")})` : "") + (description ? `: ${description}` : "");
}

/** A keyword with no wording of its own is given as JSON, so that nothing is kept from the model. */
function outline({ type, enum: values, properties, required, items, ...others }: JsonSchemaObject): Outline {
  const item = isJsonObject(items) ? outline(items) : undefined;
  const kind = Array.isArray(values)
    ? values.map((value) => stringifyExactJson(value)).join(" | ")
    : item?.notes.length
      ? `${[type ?? "array"].flat().join(" | ")} of ${group(item.notes)}`
      : [type ?? []].flat().join(" | ");
  const keywords = Object.entries({ ...others, items: item ? undefined : items })
    // Undeclared keys are never offered, so the model need not be told.
    .filter(([key, value]) => value !== undefined && !(key === "additionalProperties" && value === false))
    .map(([key, value]) => `${key} ${stringifyExactJson(value)}`);
  return {
    notes: [kind, ...keywords].filter(Boolean),
    members: [
      ...listMembers(isJsonObject(properties) ? properties : {}, Array.isArray(required) ? required : []),
      ...(item?.members ?? []),
    ],
  };
}

function listMembers(properties: JsonSchemaObject, required: readonly string[]): string[] {
  const declared = new Map(Object.entries(properties));
  return [...new Set([...declared.keys(), ...required])].flatMap((key) => {
    const schema = declared.get(key);
    if (schema === false) return [];
    const { description, ...rest } = isJsonObject(schema) ? schema : ({} as JsonSchemaObject);
    const { notes, members } = outline(rest);
    const marked = required.includes(key) ? notes : notes.toSpliced(1, 0, "optional");
    return [`- ${entry(key, marked, description)}`, ...members.map((line) => `  ${line}`)];
  });
}

function group(notes: readonly string[]): string {
  return notes.length === 1 ? notes[0] : `(${notes.join(", ")})`;
}
