import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Dfa } from "../../src/patterns/dfa.ts";
import { PatternLimitError, PatternSyntaxError } from "../../src/patterns/errors.ts";
import { checkPatternSyntax, compilePattern, languageIncludes } from "../../src/patterns/pattern.ts";
import { nativeTest, patterns, texts, walks } from "./generators.ts";

describe("agrees with RegExp", () => {
  test("on generated patterns, flags and texts, and on walks inside and outside the language", () => {
    const flagSets = fc.constantFrom("", "", "iu", "m", "s", "imsu");
    fc.assert(
      fc.property(patterns(), flagSets, fc.boolean(), texts, (source, flags, whole, samples) => {
        const language = compilePattern(source, { flags, whole });
        const outside = { dfa: language.dfa.complement(), minLength: 0, maxLength: Infinity };
        const native = whole ? `(?<![^])(?:${source})(?![^])` : source;
        for (const text of [...samples, ...walks(language, 4, 6), ...walks(outside, 4, 6)]) {
          expect(languageIncludes(language, text), text).toBe(
            nativeTest(native, text, flags.replace("u", "")),
          );
        }
      }),
      { seed: 1, numRuns: 1000 },
    );
  }, 60_000);

  test.each(["\\s", "\\S", "\\w", "\\d", ".", "\\p{L}", "\\P{Nd}", "\\p{Script=Han}", "\\p{Cn}", "\\p{Any}"])(
    "on every code point for %s",
    (source) => {
      const { dfa } = compilePattern(source, { whole: true });
      const native = new RegExp(source, "u");
      const wrong = [];
      for (let codePoint = 0; codePoint <= 0x10ffff; codePoint++) {
        const isScalar = codePoint < 0xd800 || codePoint > 0xdfff;
        const expected = isScalar && native.test(String.fromCodePoint(codePoint));
        if (dfa.next(0, codePoint) >= 0 !== expected) wrong.push(codePoint);
      }
      expect(wrong).toEqual([]);
    },
  );

  const zodPatterns = Object.entries({
    ...z.regexes,
    datetime: z.regexes.datetime({ offset: true, local: true }),
    time: z.regexes.time({ precision: 3 }),
    uuid: z.regexes.uuid(),
    emoji: z.regexes.emoji(),
  }).filter((entry): entry is [string, RegExp] => entry[1] instanceof RegExp);

  test.each(zodPatterns)("on zod's %s", (_, regExp) => {
    const language = compilePattern(regExp.source, { flags: regExp.flags });
    const members = walks(language, 20, 30);
    expect(members.filter((text) => !regExp.test(text))).toEqual([]);
    expect(members).toHaveLength(20);
    for (const text of members.map((member, i) => [...member].toSpliced(i % 7, 1).join(""))) {
      expect(languageIncludes(language, text), text).toBe(regExp.test(text));
    }
  });
});

test.each([
  ["^\\d\\-\\_$", "1-_", "1-"],
  ["^[\\w-.]+$", "a-.", "a,"],
  ["^{a}]$", "{a}]", "a"],
  ["^a{,2}$", "a{,2}", "aa"],
  ["^(?=a)*b\\:$", "b:", "a:"],
  ["^\\_.$", "_😀", "_ab"],
  ["^\\_😀{2}$", "_😀😀", "_😀"],
  ["^[\\_😀]$", "😀", "😁"],
  ["^(?<year>\\d{4})$", "2024", "202"],
  ["^(a{0,3}a){0,3}$", "a".repeat(12), "a".repeat(13)],
  ["^(?i:a)b$", "Ab", "AB"],
  ["^[a-z.]{1,256}\\.[a-z]{1,6}\\b.*$", "a.b.c/d", "a.abcdefg"],
])("%s takes %s and not %s", (source, good, bad) => {
  const language = compilePattern(source);
  expect([languageIncludes(language, good), languageIncludes(language, bad)]).toEqual([true, false]);
});

test.each([
  ["^[a-z]{3,1000000}$", 1, 3, 1_000_000],
  ["^(\\w{40,})$", 1, 40, Infinity],
  ["^id-\\d{1,999}$", 4, 4, 1002],
  ["^\\d{1,999}px$", 3, 3, 1001],
  ["^(?=.{2,500}$)a+b$", 3, 2, 500],
  ["^(?=.{5,500}$)a{1,9}$", 1, 5, 9],
  ["^\\d{40}a$", 42, 0, Infinity],
  ["a{2,9}$", 3, 0, Infinity],
  ["^(?!.{2,3}$)a*$", 5, 0, Infinity],
])("%s has %i states and lengths %d to %d", (source, states, minLength, maxLength) => {
  const language = compilePattern(source);
  expect([language.dfa.stateCount, language.minLength, language.maxLength]).toEqual([
    states,
    minLength,
    maxLength,
  ]);
});

test.each(["", "[^]*", "a*", "a|^", "^[\\s\\S]*$"])("%j is Dfa.ANY itself", (source) => {
  expect(compilePattern(source).dfa).toBe(Dfa.ANY);
});

test("the cache tells options apart, and forgets the least recently used pattern", () => {
  const [kept, dropped] = [compilePattern("kept"), compilePattern("dropped")];
  expect(compilePattern("kept", { whole: true })).not.toBe(kept);
  expect(compilePattern("kept", { flags: "i" })).not.toBe(kept);
  for (let i = 0; i < 2100; i++) {
    compilePattern(`^${i}`);
    expect(compilePattern("kept")).toBe(kept);
  }
  expect(compilePattern("dropped")).not.toBe(dropped);
});

test.each(["(", "[b-a]", "a**", "a{2,1}", "\\", "(?P<name>a)"])("%s is a syntax error", (source) => {
  expect(() => checkPatternSyntax(source)).toThrow(PatternSyntaxError);
  expect(() => compilePattern(source)).toThrow(PatternSyntaxError);
});

test.each(["s", "[r-t]", "[^k]", "\\W", "é", "\\bſ"])(
  "/%s/i folds case as RegExp does without u",
  (source) => {
    const language = compilePattern(source, { flags: "i" });
    const samples = [..."sSſkK\u212aéÉ\u{10400}"];
    const expected = samples.filter((text) => new RegExp(source, "i").test(text));
    expect(samples.filter((text) => languageIncludes(language, text))).toEqual(expected);
  },
);

test("the v flag is refused", () => {
  expect(() => compilePattern("[\\w--a]", { flags: "v" })).toThrow(/flag "v"/);
});

test.each([
  ["a backreference", "(a)\\1", /backreference/],
  ["exponentially many states", "a[ab]{30}$", /limit of [\d,]+ (steps|automaton states)/],
  ["nested counts", "((a{1000}){1000}){1000}", /100,000 automaton states/],
  ["counts of nothing", "((){99999}){99999}", /5,000,000 steps/],
  [
    "an exponential period",
    `^(${[..."abcdefghi"].map((c, i) => `(${c}{${[2, 3, 5, 7, 11, 13, 17, 19, 23][i]}})*`).join("|")})$`,
    /lengths/,
  ],
  ["deep nesting", `${"(".repeat(201)}${")".repeat(201)}`, /200 nested groups/],
  ["nesting past the stack", `${"(".repeat(40_000)}${")".repeat(40_000)}`, /200 nested groups/],
  ["thousands of large classes", `[${"\\p{L}".repeat(15_000)}]`, /character classes/],
  ["thousands of lookbehinds", "(?<!ab)".repeat(5000), /5,000,000 steps/],
  ["a huge source", "a".repeat(100_001), /100,000 characters/],
])("refuses %s by name", (_, source, message) => {
  expect(() => compilePattern(source)).toThrow(PatternLimitError);
  expect(() => compilePattern(source)).toThrow(message);
});

test("checking syntax builds no automaton", () => {
  expect(() => checkPatternSyntax("(a)\\1[ab]{30}$")).not.toThrow();
});
