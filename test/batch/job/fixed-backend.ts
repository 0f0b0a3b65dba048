import type { BatchBackend } from "../../../src/batch/job/task.ts";
import { resultOf } from "../../../src/batch/results.ts";

const call = {
  name: "pay",
  arguments: {},
  argumentsJson: '{\n"to": "é", "account": 12345678901234567891}',
  confidence: { name: 1, arguments: {} },
  quotes: [],
  finishReason: "stop",
} as const;

/** Stands in for a model, and notes the lines that it is given. */
export function fixedBackend(lines: number[] = []): BatchBackend {
  return (use) =>
    use(async function* (rows) {
      for await (const row of rows) {
        lines.push(row.line);
        yield resultOf(row, "fault" in row ? row : { call });
      }
    });
}

export const JOB = {
  task: { functions: [{ name: "pay" }], options: {} },
  model: { name: "a", settings: "" },
};
