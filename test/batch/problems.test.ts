import { expect, it } from "vitest";
import { localBackend } from "../../src/batch/job/task.ts";
import { ResultColumns } from "../../src/batch/output/result-columns.ts";
import { EXCEL_CSV } from "../../src/jobs/table/table.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { sheetJob } from "./sheet-job.ts";

const MESSAGE = 'I cannot use 1200 for "value": it must be at most 500.';

async function run(out: string, options = {}) {
  const schema = { type: "integer", maximum: 500 } as const;
  const job = sheetJob("subject,body\nPay,1200\nPay,40\n", { out, schema, minConfidence: 0 });
  const task = { ...job.task, options };
  const model = scriptedModel((prompt) => ({
    name: "answer",
    arguments: { value: prompt.includes("1200") ? 1200 : 40 },
  }));
  await job.run(
    { task },
    localBackend(task, async () => model),
  );
  // A second run reads the counts back from the output.
  const { calls, errors, toReview } = await job.run({ task });
  return { ...job, counts: [calls, errors, toReview], first: () => JSON.parse(job.text().split("\n")[0]) };
}

it("gives a row with a forbidden value the error and its problems", async () => {
  const { first, counts } = await run("out.jsonl");
  const problems = [{ path: "", reason: "invalid", meant: 1200, keyword: "maximum", message: MESSAGE }];
  expect([first(), counts]).toEqual([
    { id: 2, error: `row 2: ${MESSAGE}`, problems, review: true },
    [1, 1, 1],
  ]);
  expect((await run("out.csv")).rows().slice(0, 2)).toEqual([
    ["subject", "body", "value", "confidence", "review", "error"],
    ["Pay", "1200", "", "", "true", `row 2: ${MESSAGE}`],
  ]);
});

it("marks a coerced value, in a column of its own", async () => {
  expect((await run("out.jsonl", { coerce: true })).first()).toMatchObject({ value: 500, coerced: [""] });
  const { rows, counts } = await run("out.csv", { coerce: true });
  expect(rows().map((row) => row.slice(2, 4))).toEqual([
    ["value", "coerced"],
    ["500", "value"],
    ["40", ""],
  ]);
  expect(counts).toEqual([2, 0, 1]);
});

it("notes a value that was coerced unasked, and reads that back as no error", () => {
  const columns = new ResultColumns(sheetJob("").task, false);
  const call = {
    name: "answer",
    arguments: {},
    argumentsJson: '{"label":"x"}',
    quotes: [],
    coerced: ["/label"],
  };
  const cells = columns.cellsOf(
    { ...call, id: 1, finishReason: "stop", confidence: { name: 1, arguments: {} } },
    EXCEL_CSV,
  );
  expect(cells).toEqual(["x", "1.0000", "Not what the model meant: label"]);
  expect(columns.outcomeIn(cells)).toEqual({ finishReason: "stop", review: false });
});
