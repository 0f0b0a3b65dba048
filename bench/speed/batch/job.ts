import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { answerRows } from "../../../src/batch/answer.ts";
import { runBatch } from "../../../src/batch/job/run-batch.ts";
import type { BatchBackend, Task } from "../../../src/batch/job/task.ts";
import type { Generator } from "../../../src/generator/generator.ts";
import { timed } from "../calls/stopwatch.ts";

const CITIES = ["Oslo", "Lima", "Cairo", "Perth", "Osaka", "Quebec", "Nairobi"];

export function requestOf(index: number): string {
  return index % 2 === 0
    ? `What is the weather like in ${CITIES[index % CITIES.length]} today?`
    : `Set a timer for ${1 + (index % 500)} minutes.`;
}

/** The milliseconds that the command's own code takes for a row, from the input file to the output file. */
export async function timeJob(rows: number, task: Task, backend: BatchBackend): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), "surecall-bench-"));
  const [input, out] = [join(folder, "in.jsonl"), join(folder, "out.jsonl")];
  const lineOf = (index: number): string => JSON.stringify({ id: `row-${index}`, prompt: requestOf(index) });
  try {
    await writeFile(input, Array.from({ length: rows }, (_, index) => lineOf(index)).join("\n"));
    const { result, milliseconds } = await timed(() =>
      runBatch({ input, out, task, model: undefined }, backend),
    );
    if (result.calls !== rows) throw new Error(`Only ${result.calls} of ${rows} rows got a call.`);
    return milliseconds / rows;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** With a generator that is ready, so that loading a model is not counted. */
export function onGenerator(generator: Generator, { options }: Task): BatchBackend {
  return (use) => use((rows) => answerRows(rows, generator, options));
}
