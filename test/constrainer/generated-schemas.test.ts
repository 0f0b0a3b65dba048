import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../../src/core/errors.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { createValidator } from "../../src/schema/validator.ts";
import { jsonValue, picks, schema, similarContainers } from "./arbitraries.ts";
import { maskErrors, produces, SMALL_VOCABULARY, walk } from "./support.ts";

// SEED and RUNS explore further than the suite has time for.
const settings = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150) };

/** Undefined for a schema that nothing satisfies. A refused schema is skipped. */
function compile(source, options?) {
  try {
    return new JsonSchemaConstraint(source, options);
  } catch (error) {
    fc.pre(!(error instanceof UnsupportedSchemaError));
    if (error instanceof UnsatisfiableSchemaError) return undefined;
    throw error;
  }
}

const values = fc.array(fc.oneof(jsonValue, jsonValue, similarContainers), { minLength: 30, maxLength: 30 });

describe("on generated schemas", () => {
  it("produces exactly the values that the final check accepts", () => {
    const property = fc.property(schema, values, (source, instances) => {
      const constraint = compile(source);
      const validate = createValidator(readSchema(source));
      for (const text of instances.map((value, index) => JSON.stringify(value, null, index % 3))) {
        const isProduced = constraint !== undefined && produces(constraint, text);
        expect(isProduced, text).toBe(validate(text) === undefined);
      }
    });
    fc.assert(property, settings);
  });

  it("produces exactly the values that unmodified Ajv accepts", () => {
    // Ajv itself is wrong about these in places: annotations of failed branches, and empty arrays.
    const comparable = schema.filter((source) => !/unevaluated|contains/.test(JSON.stringify(source)));
    const property = fc.property(comparable, values, (source, instances) => {
      const constraint = compile(source);
      const ajv = new Ajv2020({ strict: false, validateSchema: false, meta: false });
      // Its tracking of annotations can crash, and nothing here needs it.
      ajv.opts.unevaluated = false;
      const validate = ajv.compile(source);
      for (const value of instances) {
        const text = JSON.stringify(value);
        expect(constraint !== undefined && produces(constraint, text), text).toBe(validate(value));
      }
    });
    fc.assert(property, settings);
  });

  it("has no dead end, ends only in valid documents, and masks as a check of every token does", () => {
    const options = fc.record({
      keyOrder: fc.constantFrom("any", "schema"),
      extraKeys: fc.boolean(),
      whitespace: fc.constantFrom("flexible", "spaced", "compact"),
      unsupported: fc.constant("throw"),
    });
    const property = fc.property(
      schema,
      options,
      fc.array(picks, { minLength: 3, maxLength: 3 }),
      (source, chosen, walks) => {
        const constraint = compile(source, chosen);
        fc.pre(constraint !== undefined);
        const validate = createValidator(readSchema(source));
        for (const steps of walks) {
          const matcher = constraint.start(SMALL_VOCABULARY);
          const text = walk(matcher, steps, () => expect(maskErrors(matcher, SMALL_VOCABULARY)).toEqual([]));
          expect(validate(text), text).toBeUndefined();
        }
      },
    );
    fc.assert(property, settings);
  });
});
