import { join } from "node:path";
import { expect, it } from "vitest";
import { asFunction, readSchemaFile, valueJson } from "../../src/batch/bare-schema.ts";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import { Generator } from "../../src/generator/generator.ts";
import { fieldsOf, valueAt } from "../../src/jobs/table/fields.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const draft = (number: number) => `http://json-schema.org/draft-0${number}/schema#`;
const object = (properties: object, more = {}) => ({ type: "object", properties, ...more });
const TEXT = { type: "string" };

it.each<[JsonSchema, unknown]>([
  [{ enum: ["spam", "ham"] }, "ham"],
  [{ type: ["object", "null"], properties: { a: TEXT } }, null],
  [{ type: "array", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "integer" } } }, [1, 2]],
  [{ type: "array", items: { $ref: "#" } }, [[], [[]]]],
  [{ $schema: draft(7), $ref: "#/definitions/s", definitions: { s: TEXT } }, "text"],
  [{ $schema: draft(4), type: "array", items: { $ref: "#/definitions/s" }, definitions: { s: TEXT } }, ["a"]],
  [{ $ref: "#/$defs/o", $defs: { o: object({ value: TEXT }) } }, { value: "own" }],
  [true, 5],
])("a model can answer %j", async (json, value) => {
  const schema = asFunction(json);
  const model = scriptedModel([{ name: "answer", arguments: schema.isWrapped ? { value } : Object(value) }]);
  const call = await new Generator([schema.definition], model).generate("Go");
  expect(JSON.parse(valueJson(schema, call.argumentsJson))).toEqual(value);
});

it.each([
  ['[{"name": "f"}]', "Functions go in --functions"],
  ['{"name": "f", "parameters": {}}', "Functions go in --functions"],
  ['{"category": "string"}', "is not a JSON Schema"],
  ['{"type": "text"}', "Invalid schema at #/type"],
  ["{", "Cannot read the schema in"],
])("the file %s is refused", async (content, message) => {
  const path = join(temporaryFolder({ "schema.json": content }), "schema.json");
  await expect(readSchemaFile(path)).rejects.toThrow(message);
});

it.each<[string, object, unknown, object]>([
  [
    "nested members",
    object({ a: object({ b: TEXT }), c: { type: "array" } }),
    { a: { b: "x" }, c: [1] },
    { "a.b": "x", c: [1] },
  ],
  [
    "an object that may be null",
    object({ a: { anyOf: [object({ b: TEXT }), { type: "null" }] } }),
    { a: null },
    { "a.b": undefined },
  ],
  [
    "an object or a string",
    object({ a: { anyOf: [object({ b: TEXT }), TEXT] } }),
    { a: "x" },
    { "a.b": undefined, a: "x" },
  ],
  [
    "alternatives",
    { oneOf: [object({ a: TEXT }), object({ a: TEXT, b: TEXT })] },
    { b: "x" },
    { a: undefined, b: "x" },
  ],
  [
    "unlisted members",
    object({ a: TEXT }, { additionalProperties: true }),
    { a: "x", b: 1 },
    { a: "x", value: { b: 1 } },
  ],
  ["a map", { type: "object", additionalProperties: TEXT }, { a: "x" }, { value: { a: "x" } }],
  [
    "recursion",
    object({ toString: TEXT, next: { $ref: "#" } }),
    { next: { next: {} } },
    { toString: undefined, next: { next: {} } },
  ],
])("the fields hold all of %s", (_, schema, value, expected) => {
  const fields = fieldsOf([readSchema(schema as JsonSchema)]);
  expect(fields.map((field) => [field.name, valueAt(value, field)])).toEqual(Object.entries(expected));
});
