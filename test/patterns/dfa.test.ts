import fc from "fast-check";
import { expect, test } from "vitest";
import { InvalidArgumentError } from "../../src/core/errors.ts";
import { Dfa } from "../../src/patterns/dfa.ts";
import { compilePattern } from "../../src/patterns/pattern.ts";
import { patterns, texts } from "./generators.ts";

const dfaOf = (source: string) => compilePattern(source, { whole: true }).dfa;
const periodic = fc
  .array(fc.nat(5), { minLength: 4, maxLength: 4 })
  .map(([a, b, c, d]) => `a{${a}}(b{${b}})*c|(d{${c}})+(ee){0,${d}}`);
const automata = fc.oneof(patterns(), periodic).map(dfaOf);

/** Whether the state has an accepted continuation of each length below `count`. */
function lengthsByBruteForce(dfa: Dfa, state: number, count: number) {
  let reached = [state];
  return Array.from({ length: count }, () => {
    const accepts = reached.some((current) => dfa.accepts(current));
    reached = [...new Set(reached.flatMap((current) => dfa.edges(current).map((edge) => edge.target)))];
    return accepts;
  });
}

test("distance, canFinish and finish agree with brute force", () => {
  fc.assert(
    fc.property(
      automata,
      fc.nat(),
      fc.integer({ min: -3, max: 70 }),
      fc.nat(4),
      (dfa, pick, atLeast, slack) => {
        const state = pick % dfa.stateCount;
        const possible = lengthsByBruteForce(dfa, state, 80 + dfa.stateCount);
        expect(dfa.distance(state)).toBe(dfa.isEmpty ? Infinity : possible.indexOf(true));
        const shortest = possible.indexOf(true, Math.max(0, atLeast));
        for (const atMost of [atLeast - 1, atLeast + slack, Infinity]) {
          expect(dfa.canFinish(state, atLeast, atMost)).toBe(shortest >= 0 && shortest <= atMost);
        }
        if (shortest < 0) return;
        const ending = [...dfa.finish(state, atLeast, Infinity)];
        expect(ending).toHaveLength(shortest);
        expect(
          dfa.accepts(ending.reduce((at, char) => dfa.next(at, char.codePointAt(0) as number), state)),
        ).toBe(true);
      },
    ),
    { seed: 2, numRuns: 1000 },
  );
}, 60_000);

test("intersect and complement are the operations on sets, and their results are minimal", () => {
  fc.assert(
    fc.property(automata, automata, texts, (a, b, samples) => {
      for (const text of samples) {
        expect(a.intersect(b.complement()).matches(text)).toBe(a.matches(text) && !b.matches(text));
      }
      expect(a.intersect(a.complement()).isEmpty).toBe(true);
      expect(a.intersect(a.complement()).complement()).toBe(Dfa.ANY);
      const aOrB = a.complement().intersect(b.complement()).complement();
      expect(a.intersect(aOrB).stateCount).toBe(a.stateCount);
      expect(a.intersect(b)).toBe(a.intersect(b));
    }),
    { seed: 3, numRuns: 300 },
  );
}, 60_000);

test("lengths far beyond the number of states are exact", () => {
  const dfa = dfaOf("(aaa)*b|(c{7})*");
  expect([999_998, 999_999, 1e6, 1e6 + 1].map((n) => dfa.canFinish(0, n, n))).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect(dfa.finish(0, 1e6, Infinity)).toBe(`${"a".repeat(999_999)}b`);
  expect(() => dfa.finish(0, 2, 2)).toThrow(InvalidArgumentError);
});

test("finish prefers letters, then digits, then what needs no escape", () => {
  expect(dfaOf('.[^a-z][\\0"~][\\x01é]').finish(0, 0, Infinity)).toBe("a0~é");
});

test("edges are merged, sorted and free of surrogates", () => {
  expect(dfaOf("[a-c]|[b-f]").edges(0)).toEqual([{ first: 0x61, last: 0x66, target: 1 }]);
  expect(Dfa.ANY.edges(0)).toEqual([
    { first: 0, last: 0xd7ff, target: 0 },
    { first: 0xe000, last: 0x10ffff, target: 0 },
  ]);
});

test.each([
  ["abc+", true, 3],
  ["a*bcd", false, 3],
  ["a+|bcde", false, 3],
  ["[]", false, Infinity],
])("%s: isEndless is %s, longestDistance %d", (source, isEndless, longestDistance) => {
  expect(dfaOf(source)).toMatchObject({ isEndless, longestDistance });
});
