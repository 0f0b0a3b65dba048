import { toStandardJsonSchema } from "@valibot/to-json-schema";
import { type } from "arktype";
import * as v from "valibot";
import { describe, expectTypeOf, test } from "vitest";
import { z } from "zod";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import type { Infer, InferInput } from "../../src/schema/infer.ts";
import type { Schema } from "../../src/schema/standard-schema.ts";

declare function output<const S extends Schema>(schema: S): Infer<S>;
declare function input<const S extends Schema>(schema: S): InferInput<S>;

describe("Standard Schemas", () => {
  test("zod has an input side and an output side", () => {
    const schema = z.object({
      days: z.number().default(1),
      city: z.string().transform((name) => name.length),
    });
    expectTypeOf(output(schema)).toEqualTypeOf<{ days: number; city: number }>();
    expectTypeOf(input(schema)).toEqualTypeOf<{ days?: number | undefined; city: string }>();
  });

  test("arktype and valibot", () => {
    expectTypeOf(output(type({ city: "string" }))).toEqualTypeOf<{ city: string }>();
    expectTypeOf(output(toStandardJsonSchema(v.object({ city: v.string() })))).toEqualTypeOf<{
      city: string;
    }>();
  });
});

describe("JSON Schema literals", () => {
  test("required, optional and enum properties", () => {
    const value = output({
      type: "object",
      properties: { city: { type: "string", maxLength: 20 }, unit: { enum: ["celsius", "fahrenheit"] } },
      required: ["city"],
      additionalProperties: false,
    });
    expectTypeOf(value).toEqualTypeOf<{ city: string; unit?: "celsius" | "fahrenheit" }>();
  });

  test("a default does not make a property present", () => {
    const value = output({ type: "object", properties: { days: { type: "integer", default: 1 } } });
    expectTypeOf(value.days).toEqualTypeOf<number | undefined>();
  });

  test("nullable, and keywords that the types do not know", () => {
    const value = output({
      type: "object",
      properties: { note: { type: "string", nullable: true, "x-hint": 1 } },
      required: ["note"],
      enforceOrder: ["note"],
    });
    expectTypeOf(value.note).toEqualTypeOf<string | null>();
  });

  test("references into $defs", () => {
    const value = output({
      type: "array",
      items: { $ref: "#/$defs/id" },
      $defs: { id: { type: "integer" } },
    });
    expectTypeOf(value).toEqualTypeOf<number[]>();
  });

  test("a schema is unknown from where it repeats", () => {
    expectTypeOf(output({ type: "object", properties: { next: { $ref: "#" } } }).next).toBeUnknown();
    const node = {
      type: "object",
      properties: { id: { type: "integer" }, next: { $ref: "#/$defs/node" } },
      additionalProperties: false,
    } as const;
    expectTypeOf(output({ $ref: "#/$defs/node", $defs: { node } })).toEqualTypeOf<{
      id?: number;
      next?: unknown;
    }>();
  });

  test("tuples in both spellings", () => {
    const prefix = [{ type: "string" }] as const;
    const rest = { type: "number" } as const;
    type Tuple = [string] | [string, ...number[]];
    expectTypeOf(
      output({ type: "array", prefixItems: prefix, items: rest, minItems: 1 }),
    ).toEqualTypeOf<Tuple>();
    expectTypeOf(
      output({ type: "array", items: prefix, additionalItems: rest, minItems: 1 }),
    ).toEqualTypeOf<Tuple>();
  });

  test("unions, and properties named like keywords", () => {
    const value = output({
      type: "object",
      properties: { if: { anyOf: [{ type: "string" }, { type: "null" }] }, $ref: { type: "boolean" } },
      required: ["if", "$ref"],
      additionalProperties: false,
    });
    expectTypeOf(value).toEqualTypeOf<{ if: string | null; $ref: boolean }>();
  });
});

describe("schemas that the compiler cannot see into", () => {
  test("are unknown", () => {
    expectTypeOf<Infer<JsonSchema>>().toBeUnknown();
    expectTypeOf<Infer<Schema>>().toBeUnknown();
    expectTypeOf<Infer<Record<string, unknown>>>().toBeUnknown();
    expectTypeOf<Infer<{ type: string; required: string[] }>>().toBeUnknown();
    expectTypeOf<Infer<ReturnType<typeof JSON.parse>>>().toBeUnknown();
  });

  test("a required list that is not a literal requires nothing", () => {
    type Loose = { type: "object"; properties: { city: { type: "string" } }; required: string[] };
    expectTypeOf<{ city?: string }>().toExtend<Infer<Loose>>();
  });
});
