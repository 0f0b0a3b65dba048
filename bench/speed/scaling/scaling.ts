import { GROWING_JOBS, type GrowingJob, runJob } from "../../../test/support/growing-jobs.ts";
import { timed } from "../calls/stopwatch.ts";
import { type Benchmark, percentile, type Reading } from "../measurement.ts";

const FACTOR = 10;
const ROUNDS = 3;

export const measureScaling: Benchmark = async ({ scale }) => {
  const rounds = Math.ceil(ROUNDS * scale);
  const readings: Reading[] = [];
  for (const [name, job] of Object.entries(GROWING_JOBS)) {
    // Unless the code has been optimized already, the small job looks slow and the ratio too good.
    await runJob(job, job.size * FACTOR);
    const small: number[] = [];
    const large: number[] = [];
    for (let round = 0; round < rounds; round++) {
      small.push(await meanTime(job, job.size, FACTOR / 2));
      large.push(await meanTime(job, job.size * FACTOR, 1));
    }
    const [before, after] = [percentile(small, 0.5), percentile(large, 0.5)];
    const sizes = [job.size * FACTOR, job.size].map((size) => size.toLocaleString("en-US"));
    readings.push({
      work: `${sizes[0]} ${name} (${after.toFixed(0)} ms) against ${sizes[1]}`,
      value: after / before,
      unit: "times",
    });
  }
  return {
    comparisons: [],
    readings,
    notes: [
      "Scaling: a whole `respond` of a new generator, on a fake model whose tokens are mostly single bytes. The jobs are in `test/support/growing-jobs.ts`.",
    ],
  };
};

async function meanTime(job: GrowingJob, size: number, runs: number): Promise<number> {
  const { milliseconds } = await timed(async () => {
    for (let run = 0; run < runs; run++) await runJob(job, size);
  });
  return milliseconds / runs;
}
