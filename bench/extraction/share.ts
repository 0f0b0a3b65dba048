import { percent } from "../../src/eval/report.ts";
import { proportion } from "../../src/eval/statistics.ts";

/** With its 95% interval. */
export function share(count: number, total: number): string {
  const { rate, interval } = proportion(count, total);
  return `${count} of ${total}, ${percent(rate)} (${interval.map(percent).join(" to ")})`;
}
