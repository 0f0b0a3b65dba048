import { describe, expect, it } from "vitest";
import type { EvalAnswer, EvalCase, ExpectedCall } from "../../src/eval/eval-case.ts";
import { formatFailures, formatSummary } from "../../src/eval/report.ts";
import { runCases } from "../../src/eval/run-cases.ts";
import { scoreAnswer } from "../../src/eval/score.ts";
import { auroc, percentile, proportion } from "../../src/eval/statistics.ts";
import { summarize } from "../../src/eval/summary.ts";

const properties = { s: { type: "string" }, n: { type: "number" }, list: { type: "array" }, any: {} };

function expecting(answers: ExpectedCall[], id = "case", category = "simple"): EvalCase {
  const functions = [
    { name: "f", parameters: { type: "object", properties } },
    { name: "g", parameters: { type: "object", properties, required: ["n"] } },
  ];
  return { id, category, messages: [], functions, answers };
}

const call = (argumentsJson: string, name = "f") => ({ name, argumentsJson });

describe("arguments", () => {
  it.each([
    ['{"s": "new-york, NY."}', { s: ["Boston", "New York NY"] }, undefined],
    [`{"s": "'a'"}`, { s: ['"a"'] }, undefined],
    ['{"s": "a+b"}', { s: ["ab"] }, 'f: s is "a+b", not one of ["ab"]'],
    ['{"n": 5.0}', { n: [5] }, undefined],
    ['{"n": "5"}', { n: [5] }, 'f: n is "5", not one of [5]'],
    ['{"n": true}', { n: [1] }, "f: n is true, not one of [1]"],
    ['{"n": 9007199254740993}', { n: [9007199254740993n] }, undefined],
    ['{"n": 9007199254740992}', { n: [9007199254740993n] }, "f: n is 9007199254740992, not"],
    ['{"any": null}', { any: ["", null] }, undefined],
    ["{}", { n: ["", 5] }, undefined],
    ["{}", { n: [5] }, "f: n is missing"],
    ['{"n": ""}', { n: ["", 5] }, 'f: n is "", not one of [5]'],
    ['{"s": "", "list": []}', { s: ["", "a"], list: [""] }, undefined],
    ['{"n": 5, "s": "a"}', { n: [5] }, "f: s is not expected"],
    ['{"undeclared": 1}', { undeclared: ["", 1] }, "f: undeclared is not expected"],
    ['{"list": ["A b", 2]}', { list: [["ab", 2]] }, undefined],
    ['{"list": [2, 1]}', { list: [[1, 2]] }, "f: list is [2,1]"],
    ['{"list": [1]}', { list: [[1, 2]] }, "f: list is [1]"],
    ['{"list": [{"a": "X"}]}', { list: [[{ a: ["x"], b: ["", 1] }]] }, undefined],
    ['{"any": {"a": {"b": 1}}}', { any: [{ a: [{ b: 1 }] }] }, undefined],
    ['{"any": {}}', { any: [{ a: [1] }] }, "f: any is {}"],
    ['{"any": {"constructor": 1}}', { any: [{}] }, "f: any is"],
    ["[]", {}, "f: the arguments are not an object"],
    ["{", {}, "f: the arguments are not JSON"],
  ])("%s, row %#", (json, accepted, reason) => {
    const { wrong } = scoreAnswer(expecting([{ f: accepted }]), { calls: [call(json)] });
    expect(wrong).toEqual(reason && expect.stringContaining(reason));
  });

  it("that the schema requires cannot be left out", () => {
    expect(scoreAnswer(expecting([{ g: { n: ["", 1] } }]), { calls: [call("{}", "g")] }).wrong).toBe(
      "g: n is missing",
    );
  });
});

describe("calls", () => {
  const overlapping = expecting([{ f: { n: [1, 2] } }, { f: { n: [1] } }]);
  const score = (...numbers: number[]) =>
    scoreAnswer(overlapping, { calls: numbers.map((n) => call(`{"n": ${n}}`)) });

  it("match in any order, even where the first fit is the wrong one", () => {
    for (const right of [score(1, 2), score(2, 1)]) expect(right).toEqual({ rightCalls: [true, true] });
  });

  it("each meet one expectation", () => {
    expect(score(2, 2)).toEqual({ wrong: "f: n is 2, not one of [1]", rightCalls: [true, false] });
    expect(score(1)).toEqual({ wrong: "made 1 call(s), expected 2", rightCalls: [true] });
    expect(score(1, 2, 3).wrong).toBe("made 3 call(s), expected 2");
  });

  it("are invalid when unknown or refused by the schema", () => {
    expect(scoreAnswer(expecting([{ f: {} }]), { calls: [call("{}", "h")] })).toMatchObject({
      wrong: "called h, expected f",
      invalid: 'there is no function "h"',
    });
    expect(scoreAnswer(overlapping, { calls: [call('{"n": "1"}')] }).invalid).toMatch(/^f: .*number/);
  });

  it("that cannot be read are invalid, and right only where none is expected", () => {
    const answer = { calls: [], malformed: "cut off" };
    expect(scoreAnswer(expecting([]), answer)).toMatchObject({ wrong: undefined, invalid: "cut off" });
    expect(scoreAnswer(overlapping, answer).wrong).toBe("cut off");
  });
});

describe("statistics", () => {
  it.each([
    [81, 263, 0.2553, 0.3662],
    [0, 20, 0, 0.1611],
    [1, 29, 0.0061, 0.1718],
  ])("Wilson's interval for %d of %d", (count, total, low, high) => {
    expect(proportion(count, total).interval).toEqual([expect.closeTo(low, 4), expect.closeTo(high, 4)]);
  });

  it("AUROC counts a tie as half, and needs both classes", () => {
    expect(auroc([0.9, 0.5], [0.5, 0.1])).toBe(0.875);
    expect(auroc([0.9], [])).toBeNull();
  });

  it("percentiles go by nearest rank", () => {
    expect([50, 95].map((percent) => percentile([100, 9, 20], percent))).toEqual([20, 100]);
    expect(percentile([], 50)).toBeNull();
  });
});

describe("a run", () => {
  const cases = [
    expecting([{ f: { n: [1] } }], "right"),
    expecting([{ f: { n: [2] } }], "wrong"),
    expecting([], "throws", "irrelevance"),
  ];
  const runner = async ({ id }: EvalCase): Promise<EvalAnswer> => {
    if (id === "throws") throw new RangeError("too long");
    const confidence =
      id === "right" ? { name: 0.8, arguments: { n: 0.9 } } : { name: 1, arguments: { n: 0.5 } };
    return {
      calls: [{ ...call('{"n": 1}'), confidence }],
      usage: { promptTokens: 100, completionTokens: 10 },
    };
  };

  it("outlives an error, and is summed up", async () => {
    const seen: string[] = [];
    const results = await runCases(cases, runner, { onResult: ({ id }) => seen.push(id) });
    expect(seen).toEqual(["right", "wrong", "throws"]);
    const summary = summarize(results.map((result) => ({ ...result, milliseconds: 7 })));
    expect(JSON.parse(JSON.stringify(summary))).toEqual(summary);
    expect(formatSummary(summary).split("\n")).toEqual([
      "category     cases  right  95% interval   valid  called  asked  declined  tokens in  out  median ms  p95",
      "irrelevance      1   0.0%  0.0% - 79.3%    0.0%       0      0         0          -    -          -    -",
      "simple           2  50.0%  9.5% - 90.5%  100.0%       2      0         0        100   10          7    7",
      "overall          3  33.3%  6.1% - 79.2%   66.7%       2      0         0        100   10          7    7",
      "",
      "Confidence: AUROC 1.000 for 1 right against 1 wrong calls",
      "  at least 0.00: 1 of 2 calls right (50.0%)",
      "  at least 0.25: 1 of 2 calls right (50.0%)",
      "  at least 0.50: 1 of 2 calls right (50.0%)",
      "  at least 0.75: 0 of 0 calls right (-)",
      "  at least 0.90: 0 of 0 calls right (-)",
      "",
      "1 case(s) ended in an error, and count as wrong and invalid",
    ]);
    expect(formatFailures(results)).toBe(
      'wrong: f: n is 1, not one of [2]\n  f {"n": 1}\nthrows: RangeError: too long',
    );
  });

  it("stops at an abort", async () => {
    const controller = new AbortController();
    const run = runCases(cases, runner, { signal: controller.signal, onResult: () => controller.abort() });
    await expect(run).rejects.toMatchObject({ name: "AbortError" });
  });
});
