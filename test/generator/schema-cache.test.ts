import { expect, it } from "vitest";
import { CheckedSchema, read } from "../../src/generator/checked-schema.ts";

const STYLE = { keyOrder: "any", whitespace: "spaced" } as const;
const compile = (schema, style = STYLE) => new CheckedSchema(read(schema), style);

it("compiles equal schemas once, and again for another style", () => {
  const { grammar } = compile({ type: "string", maxLength: 3 });
  expect(compile({ type: "string", maxLength: 3 }).grammar).toBe(grammar);
  expect(compile({ type: "string", maxLength: 4 }).grammar).not.toBe(grammar);
  expect(compile({ type: "string", maxLength: 3 }, { ...STYLE, whitespace: "compact" }).grammar).not.toBe(
    grammar,
  );
});

it("is not reached by a later change to the caller's schema", async () => {
  const schema = { enum: [["a"], ["b"]] };
  compile(schema);
  schema.enum[0][0] = "changed";
  expect(await compile({ enum: [["a"], ["b"]] }).check('["a"]')).toEqual({ quotes: [] });
  expect(await compile(schema).check('["a"]')).toHaveProperty("problem");
});

it("tells apart schemas that JSON text would not", async () => {
  compile({ const: 9007199254740992n });
  expect(await compile({ const: 9007199254740993n }).check("9007199254740992")).toHaveProperty("problem");
});

it("forgets the least recently used, and sooner where schemas have patterns", () => {
  const survives = (count, other) => {
    const { grammar } = compile({ title: "kept" });
    for (let index = 0; index < count; index++) compile({ title: `${index}`, ...other });
    return compile({ title: "kept" }).grammar === grammar;
  };
  expect([survives(40, {}), survives(520, {}), survives(40, { pattern: "a" })]).toEqual([true, false, false]);
});
