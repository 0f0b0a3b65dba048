/** Set by `--cpu-time`. With one thread, CPU time is close to the clock's, and other processes barely move it. */
export const CPU_TIME_VARIABLE = "BENCH_CPU_TIME";

function now(): number {
  if (!process.env[CPU_TIME_VARIABLE]) return performance.now();
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export interface Timed<Result> {
  readonly result: Result;
  readonly milliseconds: number;
}

export async function timed<Result>(work: () => Promise<Result>): Promise<Timed<Result>> {
  const start = now();
  const result = await work();
  return { result, milliseconds: now() - start };
}
