import fc from "fast-check";
import { expect, test } from "vitest";
import { backtrack } from "../../src/patterns/backtrack.ts";
import { PatternLimitError, PatternSyntaxError } from "../../src/patterns/errors.ts";
import { matchesPattern } from "../../src/patterns/match.ts";
import { parse } from "../../src/patterns/parse.ts";
import { nativeTest, patterns, texts } from "./generators.ts";

test("backtracking agrees with RegExp, backreferences included", () => {
  fc.assert(
    fc.property(patterns(["\\1", "\\1", "\\2"]), patterns(["\\1", "\\2"]), texts, (head, tail, samples) => {
      const source = `${head}(a|b*)${tail}()`;
      const expression = parse(source);
      for (const text of samples) expect(backtrack(expression, text), text).toBe(nativeTest(source, text));
    }),
    { seed: 4, numRuns: 1000 },
  );
}, 60_000);

test.each([
  ["^(?<quote>['\"]).*\\k<quote>$", "'a'", "'a\""],
  ["^(?:(a)|b)+\\1$", "ab", "aba"],
  ["(?<=\\1(ab))c", "ababc", "abc"],
  ["^(?=(a+))\\1b$", "aab", "aa"],
  ["a[ab]{30}$", `a${"b".repeat(30)}`, "b".repeat(31)],
  ["^.$", "\ud800", "\ud800a"],
])("without an automaton, %s takes %j and not %j", (source, good, bad) => {
  expect([matchesPattern(source, good), matchesPattern(source, bad)]).toEqual([true, false]);
});

test("a pattern that makes RegExp hang gets its answer, or a typed error", () => {
  const text = `${"a".repeat(100)}!`;
  expect(matchesPattern("^(a+)+$", text)).toBe(false);
  expect(() => matchesPattern("^(a+)+\\1$", text)).toThrow(PatternLimitError);
});

test("a long text does not overflow the stack", () => {
  expect(matchesPattern("^(a).*\\1$", "a".repeat(100_000))).toBe(true);
});

test("a malformed pattern is a syntax error", () => {
  expect(() => matchesPattern("(", "")).toThrow(PatternSyntaxError);
});
