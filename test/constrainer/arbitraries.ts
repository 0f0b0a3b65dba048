import fc from "fast-check";

// Small pools, so that keywords and values collide often.
const key = fc.constantFrom("a", "b", "c", "ab");
const text = fc.constantFrom("", "a", "b", "ab", "abc", "aa", "é", "😀", 'a"', "\n");
const number = fc.constantFrom(0, 1, 2, 3, 4, 6, 10, 12, -1, -2, 0.5, 1.5, -2.5, 100);
const count = fc.integer({ min: 0, max: 3 });
const pattern = fc.constantFrom("^a", "b$", "^[ab]*$", "^.$", "^(a|ab)$", "c", "^(?!ab)");
const type = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");
const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 2 });
const byKey = (value, name = key) =>
  fc.dictionary(name, value, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
const scalar = fc.oneof(fc.constantFrom(null, true, false), number, text);

function valueOfDepth(depth: number): fc.Arbitrary<unknown> {
  if (depth === 0) return scalar;
  const inner = valueOfDepth(depth - 1);
  return fc.oneof(
    scalar,
    fc.array(inner, { maxLength: 3 }),
    fc.dictionary(key, inner, { maxKeys: 3, noNullPrototype: true }),
  );
}

export const jsonValue = valueOfDepth(2);

const one = (keyword: string, value: fc.Arbitrary<unknown>) => value.map((each) => ({ [keyword]: each }));

const GENERAL = [
  one("type", type),
  one("type", fc.uniqueArray(type, { minLength: 1, maxLength: 3 })),
  one("const", jsonValue),
  one(
    "enum",
    fc.uniqueArray(valueOfDepth(1), { minLength: 1, maxLength: 4, selector: (each) => JSON.stringify(each) }),
  ),
];
const SCALARS = [
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"].map((keyword) => one(keyword, number)),
  one("multipleOf", fc.constantFrom(2, 3, 0.5)),
  one("minLength", count),
  one("maxLength", count),
  one("pattern", pattern),
];
const arrayKeywords = (inner) => [
  one("minItems", count),
  one("maxItems", count),
  fc.constant({ uniqueItems: true }),
  one("items", inner),
  one("prefixItems", fc.array(inner, { minLength: 1, maxLength: 2 })),
  fc.record(
    { contains: inner, minContains: count, maxContains: count },
    { requiredKeys: ["contains"], noNullPrototype: true },
  ),
  one("unevaluatedItems", inner),
];
const objectKeywords = (inner) => [
  one("required", keys),
  one("minProperties", count),
  one("maxProperties", count),
  one("dependentRequired", byKey(keys)),
  one("properties", byKey(inner)),
  one("properties", byKey(inner)),
  one("patternProperties", byKey(inner, pattern)),
  one("additionalProperties", inner),
  one("propertyNames", fc.oneof(one("pattern", pattern), one("maxLength", count), one("enum", keys))),
  one("unevaluatedProperties", inner),
];
const logic = (same) => [
  ...["allOf", "anyOf", "oneOf"].map((keyword) =>
    one(keyword, fc.array(same, { minLength: 1, maxLength: 3 })),
  ),
  one("not", same),
  fc.record({ if: same, then: same, else: same }, { requiredKeys: ["if"], noNullPrototype: true }),
  one("dependentSchemas", byKey(same)),
];

const merged = (keywords) =>
  fc.array(fc.oneof(...keywords), { minLength: 1, maxLength: 3 }).map((parts) => Object.assign({}, ...parts));
const leaf = fc.oneof(
  fc.boolean(),
  merged([...GENERAL, ...SCALARS]),
  merged(GENERAL),
  fc.constant({ $ref: "#" }),
);

function schemaOf(focus: (inner) => fc.Arbitrary<unknown>[], inner, depth: number) {
  const own = [GENERAL[0], ...focus(inner)];
  return merged(depth === 0 ? own : [...own, ...logic(schemaOf(focus, inner, depth - 1))]);
}

const everything = (inner) => [...GENERAL, ...SCALARS, ...arrayKeywords(inner), ...objectKeywords(inner)];
const nested = fc.oneof(leaf, leaf, schemaOf(everything, leaf, 1));
const typed = (name: string, schemas) =>
  fc.tuple(schemas, schemas).map(([first, second]) => ({ ...first, ...second, type: name }));

/** Few possible items, so that an array with unique items runs out of them. */
const uniqueArraySchema = fc.record(
  {
    type: fc.constant("array"),
    uniqueItems: fc.constant(true),
    minItems: count,
    items: fc.oneof(
      typed("array", schemaOf(arrayKeywords, leaf, 0)),
      typed("object", schemaOf(objectKeywords, leaf, 1)),
      fc.constantFrom(
        true,
        { type: "array", maxItems: 2, items: { type: "boolean" } },
        { type: "object", propertyNames: { enum: ["a", "b"] }, additionalProperties: { enum: [0, [], {}] } },
      ),
    ),
  },
  { noNullPrototype: true },
);

const negatedChoice = fc
  .array(typed("object", schemaOf(objectKeywords, leaf, 0)), { minLength: 3, maxLength: 4 })
  .map((oneOf) => ({ not: { oneOf } }));

export const schema = fc.oneof(
  schemaOf(() => [...GENERAL, ...SCALARS], leaf, 2),
  typed("array", schemaOf(arrayKeywords, nested, 1)),
  typed("object", schemaOf(objectKeywords, nested, 2)),
  schemaOf(everything, nested, 2),
  uniqueArraySchema,
  negatedChoice,
);

export const picks = fc.array(fc.nat(100_000), { maxLength: 40, size: "max" });

const part = fc.constantFrom(0, true, false, [], {});
export const similarContainers = fc.array(
  fc.oneof(
    fc.array(part, { maxLength: 2 }),
    fc.dictionary(fc.constantFrom("a", "b"), part, { noNullPrototype: true }),
  ),
  { maxLength: 7 },
);
