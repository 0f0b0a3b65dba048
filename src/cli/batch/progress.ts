import type { Ledger } from "../../batch/job/ledger.ts";
import type { Monitor } from "../../batch/job/monitor.ts";
import { untilInterrupted } from "../interruption.ts";
import { formatDuration, ProgressLine } from "../progress-line.ts";
import { counted } from "../terminal-text.ts";

/** Shows a job's progress on stderr, and lets SIGINT and SIGTERM stop it. */
export const terminalMonitor: Monitor = ({ out, ledger, rowCount }, work) => {
  const progress = new Progress(ledger, rowCount);
  return untilInterrupted((signal) =>
    work({ signal, note: (text) => progress.note(text), update: () => progress.update() }),
  ).finally(() => progress.close(out));
};

/** Rows of earlier runs do not count for the rate. */
export class Progress {
  readonly #earlier: number;
  readonly #start = performance.now();
  readonly #line: ProgressLine;

  constructor(
    private readonly ledger: Ledger,
    private readonly total: number,
    stream?: NodeJS.WriteStream,
  ) {
    this.#earlier = ledger.rows;
    this.#line = new ProgressLine(ledger.rows, total, () => this.#status(), stream);
  }

  update(): void {
    this.#line.update(this.ledger.rows);
  }

  note(text: string): void {
    this.#line.note(text);
  }

  /** Ends the bar, and sums up all that the output holds. */
  close(path: string): void {
    this.#line.close();
    const { rows, calls, cutShort, toReview, errors, firstErrors } = this.ledger;
    for (const error of firstErrors) this.note(error);
    if (errors > firstErrors.length)
      this.note(`... and ${counted(errors - firstErrors.length, "more error")}`);

    const share = rows < this.total ? `${rows.toLocaleString("en")} of ` : "";
    const cut = cutShort > 0 ? ` (${cutShort.toLocaleString("en")} cut short)` : "";
    const sentences = [
      `${share}${counted(this.total, "row")} in ${path}: ${counted(calls, "call")}${cut}, ${counted(errors, "error")}.`,
      toReview > 0 && `${counted(toReview, "row")} to review.`,
      this.#earlier > 0 && `Earlier runs did ${counted(this.#earlier, "row")}.`,
      this.#done > 0 &&
        `This run did ${counted(this.#done, "row")} in ${formatDuration(this.#seconds)}, at ${this.#rate}.`,
      rows < this.total && "Run the same command to resume.",
    ];
    this.note(sentences.filter(Boolean).join(" "));
  }

  get #done(): number {
    return this.ledger.rows - this.#earlier;
  }

  get #seconds(): number {
    return (performance.now() - this.#start) / 1000;
  }

  get #rate(): string {
    return `${(this.#done / this.#seconds).toLocaleString("en", { maximumSignificantDigits: 3 })} rows/s`;
  }

  #status(): string {
    const { rows, errors } = this.ledger;
    const tally = `${rows}/${this.total}, ${counted(errors, "error")}`;
    if (this.#done === 0) return tally;
    return `${tally}, ${this.#rate}, ${formatDuration(((this.total - rows) * this.#seconds) / this.#done)} left`;
  }
}
