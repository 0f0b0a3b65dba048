import { expect, test } from "vitest";
import { type Burn, countWork, WorkLimitError, withFuel } from "../../src/core/work.ts";

const LIMITS = { steps: 10_000_000 };
const PIECE = 1_000_000;

function sumOfParts(count: number, cost: number, made: number[] = []): (burn: Burn) => Promise<number> {
  return async (burn) => {
    for (let index = 0; index < count; index++) {
      await burn(() => countWork(cost), PIECE);
      made.push(index);
    }
    return made.reduce((a, b) => a + b);
  };
}

test("a long task does each part once, and a short one passes it", async () => {
  const made: number[] = [];
  const long = withFuel(LIMITS, undefined, sumOfParts(50, 100_000, made));
  const madeBeforeShort = await withFuel(LIMITS, undefined, (burn) => burn(() => made.length));
  expect(await long).toBe(1225);
  expect(made).toEqual([...Array(50).keys()]);
  expect(madeBeforeShort).toBeLessThan(10);
});

test("heavy tasks go one at a time, also after one has failed", async () => {
  const made: number[] = [];
  const tasks = [101, 50].map((count) => withFuel(LIMITS, undefined, sumOfParts(count, 100_000, made)));
  expect(await Promise.allSettled(tasks)).toMatchObject([{ status: "rejected" }, { status: "fulfilled" }]);
  expect(made.indexOf(99)).toBeLessThan(made.lastIndexOf(4));
});

test.each([
  [101, 100_000, /10,000,000 steps of work for one request/],
  [1, PIECE + 1, /1,000,000 steps of work in one piece/],
])("%i parts of %i steps are refused", async (count, cost, limit) => {
  const result = withFuel(LIMITS, undefined, sumOfParts(count, cost));
  await expect(result).rejects.toThrow(WorkLimitError);
  await expect(result).rejects.toThrow(limit);
  expect(() => countWork(count * cost)).not.toThrow();
});

test("an abort ends a task between pieces", async () => {
  const controller = new AbortController();
  const made: number[] = [];
  const task = async (burn: Burn): Promise<number> => {
    await burn(() => controller.abort(new Error("left")));
    return sumOfParts(50, 10, made)(burn);
  };
  await expect(withFuel(LIMITS, controller.signal, task)).rejects.toThrow("left");
  expect(made).toEqual([]);
});
