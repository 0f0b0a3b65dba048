import { MAX_PATTERN_STEPS } from "../core/limits.ts";
import { countWork } from "../core/work.ts";
import { PatternLimitError } from "./errors.ts";

export function limitError(limit: number, unit: string): PatternLimitError {
  return new PatternLimitError(`the pattern exceeds the limit of ${limit.toLocaleString("en-US")} ${unit}`);
}

/** Counts steps and not time, so that a pattern is accepted or refused alike on every machine. */
export class Budget {
  private spent = 0;

  constructor(private readonly task: string) {}

  spend(steps: number): void {
    countWork(steps);
    this.spent += steps;
    if (this.spent > MAX_PATTERN_STEPS) throw limitError(MAX_PATTERN_STEPS, `steps to ${this.task}`);
  }
}
