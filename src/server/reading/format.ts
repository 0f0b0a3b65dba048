// The schema of a structured answer. Clients wrap it in many ways, and one that is missed would not be enforced.

import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { answerSchema } from "../../foreign/answer-schema.ts";
import { ALL_KEYWORDS } from "../../schema/mend/keywords.ts";
import { type Field, OBJECT } from "./field.ts";
import { unquoted } from "./json-text.ts";

const FORMATS = ["text", "json_object", "json_schema", "json"];
const JSON_TYPES: readonly unknown[] = ["object", "array", "string", "number", "integer", "boolean"];

/** A format's name, a format that may wrap a schema, or a bare schema. Undefined for plain text. */
export function readFormat(format: Field): JsonSchemaObject | undefined {
  if (!format.isGiven || format.isEmpty) return undefined;
  const name = format.isObject ? format.at("type") : format;
  if (name.value === "text") return undefined;
  const schema = format.isObject ? schemaIn(format) : undefined;
  if (!schema) name.oneOf(...FORMATS);
  return schema ?? answerSchema();
}

/** The schema under `schema`, or in a wrapper further in, or else the object itself. */
function schemaIn(holder: Field): JsonSchemaObject | undefined {
  const wrapper = unquoted(holder.first("json_schema", "jsonSchema"));
  const schema = unquoted(holder.first("schema", "value", "parameters"));
  const description = (): string | undefined => holder.at("description").optional?.string();
  if (schema.isGiven) return answerSchema(schema.read(OBJECT), description());
  if (wrapper.isGiven) return schemaIn(wrapper) ?? answerSchema();
  const { type, ...keywords } = holder.object();
  if (isSchema(type, keywords)) return FORMATS.includes(type as string) ? keywords : holder.object();
  return holder.at("description").isGiven ? answerSchema(undefined, description()) : undefined;
}

/** A format has a `type` too, so only a JSON type or another keyword shows a schema. */
function isSchema(type: unknown, keywords: object): boolean {
  return JSON_TYPES.includes(type) || Object.keys(keywords).some((key) => ALL_KEYWORDS.has(key));
}

/** A schema as a parameter of its own, as llama.cpp and vLLM take it. */
export function readBareSchema(field: Field): JsonSchemaObject | undefined {
  const given = unquoted(field);
  return given.optional && (schemaIn(given) ?? given.object());
}
