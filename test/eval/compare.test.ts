import { expect, it } from "vitest";
import { isBeyondChance } from "../../src/eval/compare.ts";

it.each([
  [0, 0, false],
  [5, 0, false],
  [6, 0, true],
  [2, 10, true],
  [3, 9, false],
  [1020, 980, false],
  [1100, 900, true],
])("%i cases won and %i lost are beyond chance: %s", (won, lost, expected) => {
  expect(isBeyondChance({ won, lost })).toBe(expected);
});
