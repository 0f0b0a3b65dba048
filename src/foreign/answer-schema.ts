import type { JsonSchemaObject } from "../core/json-schema.ts";

/** The schema of a response format. Its description goes inside, where the model will read it. */
export function answerSchema(
  schema: JsonSchemaObject = { type: "object" },
  description?: string,
): JsonSchemaObject {
  if (!description) return schema;
  return { ...schema, description: [description, schema.description].filter(Boolean).join("\n") };
}
