import { answerRows } from "../../../src/batch/answer.ts";
import type { FunctionDefinition } from "../../../src/generator/functions.ts";
import { Generator } from "../../../src/generator/generator.ts";
import { heapMegabytes, instantModel } from "../instant-model.ts";
import type { Results } from "../measurement.ts";
import { timeJob } from "./job.ts";

const ROWS = 100_000;
const TASK = { functions: [{ name: "a" }, { name: "b" }], options: {} };

export async function measureGrowth(scale: number): Promise<Results> {
  const rows = 10 * Math.ceil((ROWS * scale) / 10);
  const marks = [rows / 10, rows];
  const generator = new Generator<readonly FunctionDefinition[]>(TASK.functions, instantModel("a"), {
    prompter: { prompt: () => "Call:" },
  });
  const heaps: number[] = [];
  await timeJob(rows, TASK, (use) =>
    use(async function* (pending) {
      let count = 0;
      for await (const result of answerRows(pending, generator, {})) {
        if (marks.includes(++count)) heaps.push(heapMegabytes());
        yield result;
      }
    }),
  );
  return {
    comparisons: [],
    readings: [
      ...marks.map((mark, index) => ({
        work: `A batch's heap at ${mark} rows`,
        value: heaps[index],
        unit: "MB",
      })),
      {
        work: "Its growth for each row, which is the id and a checksum",
        value: (1e6 * (heaps[1] - heaps[0])) / (0.9 * rows),
        unit: "bytes",
      },
    ],
    notes: ["A batch's heap: with buffers, after a collection, on a fake model under the real generator."],
  };
}
