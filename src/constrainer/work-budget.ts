import { countWork } from "../core/work.ts";
import type { Keyword } from "../schema/schema-node.ts";

/** Thrown inside the analysis. A caller that knows the keyword at fault turns it into the public error. */
export class LimitReached extends Error {
  /** @param suspects The keywords to blame first, where the limit points to some. */
  constructor(
    reason: string,
    readonly suspects: readonly Keyword[] = [],
  ) {
    super(reason);
  }
}

/** The shortest value of a shape is past a limit, so leaving a keyword to the final check would not help. */
export class ValueTooLarge extends LimitReached {}

/** One step of analysis, in steps of a request's work. */
const STEP_COST = 6;

export class WorkBudget {
  spent = 0;

  constructor(private readonly limit: number) {}

  spend(steps: number): void {
    countWork(STEP_COST * steps);
    this.spent += steps;
    if (this.spent > this.limit) throw new LimitReached(`its analysis takes more than ${this.limit} steps`);
  }
}
