import { describe, expect, it } from "vitest";
import type { CaseResult } from "../../src/eval/run-cases.ts";
import { calibrate } from "../../src/generator/calibrated.ts";
import { namedBase } from "../../src/train/base-weights.ts";
import { fitCalibration, thresholdFor } from "../../src/train/calibration.ts";
import { Random } from "../../src/train/random.ts";
import { assess, formatReport } from "../../src/train/report.ts";

describe("calibration", () => {
  it("finds the line that the calls were drawn from", () => {
    const [truth, random] = [{ slope: 0.8, intercept: -1.5 }, new Random(0)];
    const trials = Array.from({ length: 1500 }, () => {
      const confidence = 1 / (1 + Math.exp(2 - 10 * random.next()));
      return { confidence, isRight: random.next() < calibrate(confidence, truth) };
    });
    const line = fitCalibration(trials);
    for (const confidence of [0.5, 0.9, 0.99, 0.999])
      expect(Math.abs(calibrate(confidence, line) - calibrate(confidence, truth))).toBeLessThan(0.06);
  });

  it("brings down a model that is sure of everything, and right half of the time", () => {
    const trials = Array.from({ length: 30 }, (_, index) => ({
      confidence: 0.999,
      isRight: index % 2 === 0,
    }));
    expect(calibrate(0.999, fitCalibration(trials))).toBeLessThan(0.65);
  });

  it("gives the lowest threshold that reaches a precision, or none", () => {
    const trials = [0.99, 0.97, 0.95, 0.93, 0.6, 0.3].map((confidence) => ({
      confidence,
      isRight: confidence > 0.9,
    }));
    expect(thresholdFor(trials, 0.9)).toMatchObject({ least: 0.61, precision: { count: 4, total: 4 } });
    expect(thresholdFor(trials, 0.6)?.least).toBe(0);
    expect(thresholdFor([{ confidence: 0.5, isRight: true }], 0.9)).toBeUndefined();
  });
});

describe("the report", () => {
  const results = (right: number): CaseResult[] =>
    Array.from({ length: 20 }, (_, index) => ({
      id: `${index}`,
      wrong: index < right ? undefined : "wrong",
      calls: [
        {
          name: "f",
          argumentsJson: "{}",
          confidence: { name: 1, arguments: {}, overall: index < right ? 0.9999 : 0.4 },
        },
      ],
      rightCalls: [index < right],
    })) as never;
  const reportOf = (before: number, after: number) =>
    formatReport(assess([], { before: results(before), after: results(after) }, 0.9).report);

  it("gives both figures with intervals, and a threshold", () => {
    const report = reportOf(2, 16);
    expect(report).toContain("before: 2 right (10.0%; 95% interval 2.8% to 30.1%)");
    expect(report).toContain("after:  16 right (80.0%; 95% interval 58.4% to 91.9%)");
    expect(report).toMatch(/For 90.0% right, take calls with a confidence of at least 0\.\d+: 16 of 20/);
    expect(report).not.toMatch(/no better|chance/);
  });

  it("says when the model got no better, or only within chance", () => {
    expect(reportOf(12, 12)).toContain("got no better");
    expect(reportOf(12, 14)).toContain("within chance");
  });
});

it.each([
  [{ source: { huggingface: { repository: "a/b" } } }, "x.gguf", "a/b"],
  [
    { name: "Qwen3 1.7B", base_model: { 0: { repo_url: "https://huggingface.co/Qwen/Qwen3-1.7B" } } },
    "x",
    "Qwen/Qwen3-1.7B",
  ],
  [
    { name: "Qwen3 1.7B", base_model: { 0: { repo_url: "https://huggingface.co/Qwen/Qwen3-1.7B-Base" } } },
    "x",
    undefined,
  ],
  [{}, "hf:Qwen/Qwen3-1.7B-GGUF/Qwen3-1.7B-Q8_0.gguf", "Qwen/Qwen3-1.7B"],
  [{ source: { repo_url: "../../somewhere/else" } }, "x.gguf", undefined],
])("takes the base of %j from %s to be %s", (general, source, base) => {
  expect(namedBase(general, source)).toBe(base);
});
