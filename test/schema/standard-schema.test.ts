import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { expect, test } from "vitest";
import { z } from "zod";
import * as mini from "zod/mini";
import { InvalidSchemaError } from "../../src/core/errors.ts";
import { parseWith, toJsonSchema } from "../../src/schema/standard-schema.ts";

test.each([
  ["zod", z.object({ city: z.string().transform((name) => name.length) })],
  ["arktype", type({ city: type("string").pipe((name) => name.length) })],
  [
    "valibot",
    toStandardJsonSchema(
      v.object({
        city: v.pipe(
          v.string(),
          v.transform((name) => name.length),
        ),
      }),
    ),
  ],
])("%s converts its input side and parses to its output side", async (_name, schema) => {
  expect(toJsonSchema(schema)).toMatchObject({
    properties: { city: { type: "string" } },
    required: ["city"],
  });
  expect(await parseWith(schema, { city: "Oslo" })).toEqual({ value: { city: 4 } });
  expect(await parseWith(schema, { city: 1 })).toEqual({
    problem: expect.stringMatching(/^\/city: .*string/),
  });
});

test("an asynchronous refinement is awaited", async () => {
  const schema = z.string().refine(async (name) => name !== "root", "is taken");
  expect(await parseWith(schema, "root")).toEqual({ problem: "is taken" });
});

test("a JSON Schema passes through", async () => {
  const schema = { type: "string" };
  expect(toJsonSchema(schema)).toBe(schema);
  expect(toJsonSchema(true)).toBe(true);
  expect(await parseWith(schema, "a")).toEqual({ value: "a" });
});

test("the result of z.toJSONSchema is a JSON Schema, with the edits made to it", () => {
  const schema = Object.assign(z.toJSONSchema(z.string()), { maxLength: 3 });
  expect(toJsonSchema(schema)).toMatchObject({ maxLength: 3 });
});

test.each([
  [v.string(), /toStandardJsonSchema/],
  [mini.string(), /zod\/mini/],
  [z.object({ at: z.date() }), /zod could not convert.*Date/],
])("a schema that cannot convert itself says what to do (%#)", (schema, advice) => {
  const convert = () => toJsonSchema(schema, { functionName: "book" });
  expect(convert).toThrow(InvalidSchemaError);
  expect(convert).toThrow(advice);
  expect(convert).toThrow('function "book"');
});
