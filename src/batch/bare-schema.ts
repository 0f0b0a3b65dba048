import { readFile } from "node:fs/promises";
import { InputFileError, reasonOf } from "../core/errors.ts";
import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { decodeText } from "../core/text-file.ts";
import type { BareFunction } from "../generator/functions.ts";
import { asSubschema } from "../schema/as-subschema.ts";
import { readSchema } from "../schema/read-schema.ts";
import { keywordsOf, type SchemaNode } from "../schema/schema-node.ts";

/** A schema of any type, as the one function that the model calls. */
export interface BareSchema {
  readonly definition: BareFunction;
  /** Arguments are always an object, so any other value is the argument `value`. */
  readonly isWrapped: boolean;
}

export const WRAPPED_AT = "/properties/value";

const ANNOTATIONS = new Set(["$schema", "$id", "$comment", "title", "description"]);

/** Reads and checks a file that holds one JSON Schema. */
export async function readSchemaFile(path: string): Promise<JsonSchema> {
  let json: unknown;
  try {
    json = parseExactJson(decodeText(await readFile(path)));
  } catch (cause) {
    throw new InputFileError(`Cannot read the schema in ${path}: ${reasonOf(cause)}`, { cause });
  }
  // A function or a sample value is a valid schema too, but one that allows anything.
  const isSomethingElse = isJsonObject(json)
    ? keywordsOf(readSchema(json)).length === 0 && Object.keys(json).some((key) => !ANNOTATIONS.has(key))
    : typeof json !== "boolean";
  if (isSomethingElse) {
    throw new InputFileError(
      `${path} is not a JSON Schema, such as {"type": "object", "properties": {…}}. Functions go in --functions.`,
    );
  }
  return json as JsonSchema;
}

export function asFunction(schema: JsonSchema): BareSchema {
  const isWrapped = !isForObjects(readSchema(schema));
  const { description, title } = Object(schema);
  const definition = {
    name: "answer",
    description: [description, title].find((text) => typeof text === "string"),
    parameters: isWrapped
      ? { type: "object", properties: { value: asSubschema(schema, "value") }, required: ["value"] }
      : schema,
  };
  return { definition, isWrapped };
}

/** The JSON of the schema's value in a call, with every digit. */
export function valueJson({ isWrapped }: BareSchema, argumentsJson: string): string {
  return isWrapped ? stringifyExactJson(Object(parseExactJson(argumentsJson)).value) : argumentsJson;
}

/** A pointer into a call's arguments, as one into the schema's value. */
export function valuePointer(schema: BareSchema | undefined, pointer: string): string {
  return schema?.isWrapped ? pointer.slice("/value".length) : pointer;
}

function isForObjects({ type, properties, $ref = [], allOf = [], anyOf, oneOf }: SchemaNode): boolean {
  if (type) return type.length === 1 && type[0] === "object";
  return (
    properties !== undefined ||
    [...$ref, ...allOf].some(isForObjects) ||
    [anyOf, oneOf].some((branches) => branches?.every(isForObjects))
  );
}
