import { expect, test, vi } from "vitest";
import { checkCase, type Engine } from "../../bench/conformance/check-case.ts";
import { PUBLIC_USES } from "../../bench/conformance/public-api.ts";
import { summarize } from "../../bench/conformance/report.ts";
import { EnumConstraint } from "../../src/constrainer/text-constraints.ts";
import { Vocabulary } from "../../src/constrainer/vocabulary.ts";
import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../../src/core/errors.ts";

const bytes = Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte));
const vocabulary = new Vocabulary([...bytes, null], { endTokens: [256] });
const tests = [
  { valid: true, text: "10" },
  { valid: false, text: "1" },
];
const atLeastTen = { id: "case", schema: { minimum: 10 }, tests };

function check(compile: Engine["compile"], item = atLeastTen, uses: Engine["uses"] = PUBLIC_USES) {
  const result = checkCase(
    item,
    { vocabulary, tokenize: (text) => [...Buffer.from(text)], compile, uses },
    10,
  );
  return summarize("reported-faults", [result]);
}

const allowing = (texts: string[]) => () => new EnumConstraint(texts);
const throwing = (error: Error) => () => {
  throw error;
};

test("a right mask meets every target", () => {
  expect(check(allowing(["10", "11"]))).toMatchObject({
    passed: 1,
    walks: 10,
    findings: [],
    missedTargets: [],
  });
});

test.each<[Engine["compile"], string[]]>([
  [allowing(["100"]), ["valid rejected"]],
  [allowing(["10", "1"]), ["invalid accepted", "walk invalid"]],
  [throwing(new UnsatisfiableSchemaError("none", { pointer: "" })), ["valid rejected"]],
  [throwing(new UnsupportedSchemaError("no", { pointer: "", keyword: "minimum" })), ["refused"]],
  [throwing(new TypeError("oops")), ["crashed"]],
])("a wrong engine (%#) misses a target", (compile, kinds) => {
  const { passed, schemasWith, missedTargets } = check(compile);
  expect([passed, Object.keys(schemasWith)]).toEqual([0, kinds]);
  expect(missedTargets).not.toEqual([]);
});

test("the public API may refuse a schema, but any other error is a crash", () => {
  const uses = {
    parameters: throwing(new UnsatisfiableSchemaError("none", { pointer: "" })),
    output: throwing(new TypeError("oops")),
  };
  expect(check(allowing(["10"]), atLeastTen, uses)).toMatchObject({
    passed: 0,
    findings: [{ kind: "crashed", detail: "as output: TypeError: oops" }],
    missedTargets: expect.arrayContaining(['no "crashed"']),
  });
});

test.each(Object.entries(PUBLIC_USES))("as %s, a schema is analysed", (_name, use) => {
  expect(() => use({ allOf: [{ type: "object" }, { type: "string" }] })).toThrow(UnsatisfiableSchemaError);
});

test("a mask that disagrees with accept() is caught", () => {
  const start = () => {
    const matcher = new EnumConstraint(["10"]).start(vocabulary);
    vi.spyOn(matcher, "mask").mockReturnValue(vocabulary.emptyMask());
    return matcher;
  };
  expect(check(() => ({ start })).schemasWith).toEqual({ crashed: 1, "walk broken": 1 });
});

test("a label that stock Ajv disputes is listed apart", () => {
  const { schemasWith } = check(allowing(["10", "1"]), { ...atLeastTen, schema: { minimum: 0 } });
  expect(schemasWith).toEqual({ "invalid accepted, as by Ajv": 1 });
});

test("an unsatisfiable schema passes where no instance is valid", () => {
  const refuse = throwing(new UnsatisfiableSchemaError("none", { pointer: "" }));
  expect(check(refuse, { ...atLeastTen, tests: tests.slice(1) }).passed).toBe(1);
});
