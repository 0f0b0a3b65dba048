import type { JsonSchema } from "../../src/core/json-schema.ts";

const times = <Item>(count: number, item: (index: number) => Item): Item[] =>
  Array.from({ length: count }, (_, index) => item(index));

const object = (properties: Record<string, JsonSchema>, required = Object.keys(properties)): JsonSchema => ({
  type: "object",
  properties,
  required,
});

const nest = (levels: number, wrap: (inner: JsonSchema) => JsonSchema): JsonSchema =>
  times(levels, () => 0).reduce<JsonSchema>(wrap, { type: "integer" });

const fields = (count: number, prefix: string): Record<string, JsonSchema> =>
  Object.fromEntries(times(count, (index) => [`${prefix}${index}`, { type: "string" }]));

/** Beyond real use, and still enforced. */
export const LARGE_SCHEMAS: Record<string, () => JsonSchema> = {
  "an enum of 10,000 strings": () => ({ enum: times(10_000, (index) => `value ${index}`) }),
  "an enum of 10,000 numbers": () => ({ enum: times(10_000, (index) => index * 7.5) }),
  "a oneOf of 10,000 constants": () => ({ oneOf: times(10_000, (index) => ({ const: `value ${index}` })) }),
  "a maxLength of 1,000,000": () => ({ type: "string", pattern: "^[a-z]+$", maxLength: 1_000_000 }),
  "a oneOf of 500 functions": () => ({
    oneOf: times(500, (index) => object({ name: { const: `f${index}` }, arguments: object(fields(3, "p")) })),
  }),
  "200 levels of objects": () => nest(200, (inner) => object({ inner })),
  "200 levels of arrays": () => nest(200, (items) => ({ type: "array", minItems: 1, items })),
  "200 levels of unions": () =>
    nest(200, (inner) => ({ anyOf: [object({ inner }), object({ other: true })] })),
  "200 optional properties": () => object(fields(200, "p"), []),
  "a oneOf of 20 overlapping objects": () => ({
    oneOf: times(20, (index) => object(fields(10, `b${index}_`), [])),
  }),
  "30 independent conditions": () => ({
    type: "object",
    allOf: times(30, (index) => ({
      if: object({ [`flag${index}`]: { const: true } }),
      then: { required: [`reason${index}`] },
    })),
  }),
};

/** Past a limit, with the keyword that the refusal names. */
export const HOSTILE_SCHEMAS: Record<string, { build: () => JsonSchema; keyword: string }> = {
  "an exploding allOf of anyOfs": {
    build: () => ({
      allOf: times(40, (index) => ({
        anyOf: times(4, (branch) => object(fields(4, `k${index}_${branch}_`))),
      })),
    }),
    keyword: "allOf",
  },
  "a million members": { build: () => ({ type: "object", minProperties: 1e6 }), keyword: "minProperties" },
  "3,000 patterns for keys": {
    build: () => ({ patternProperties: fields(3000, "^k") }),
    keyword: "patternProperties",
  },
  "an exponential pattern": { build: () => ({ pattern: "a.{40}$" }), keyword: "pattern" },
  "a shortest value of a gigabyte": {
    build: () => nest(3, (items) => ({ type: "array", minItems: 1000, items })),
    keyword: "minItems",
  },
  "900 levels of required objects": {
    build: () => nest(900, (inner) => object({ inner })),
    keyword: "required",
  },
};
