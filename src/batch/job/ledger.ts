const ERRORS_SHOWN = 5;

/** As much of a result as is counted. */
export type Counted = ({ readonly error: string } | { readonly finishReason: string }) & {
  readonly review?: boolean | undefined;
};

/** Counts the rows that an output holds, of the `total` in the input. */
export class Ledger {
  calls = 0;
  /** Calls that the budget, the context or the guard against repetition closed. */
  cutShort = 0;
  errors = 0;
  toReview = 0;
  readonly firstErrors: string[] = [];

  constructor(readonly total: number) {}

  get done(): number {
    return this.calls + this.errors;
  }

  count(result: Counted): void {
    if (result.review) this.toReview++;
    if ("error" in result) {
      if (++this.errors <= ERRORS_SHOWN) this.firstErrors.push(result.error);
    } else {
      this.calls++;
      if (result.finishReason === "length") this.cutShort++;
    }
  }
}
