import { SingleBar } from "cli-progress";
import { oneLine } from "./terminal.ts";

/** How far some work has come. The worker changes it in place. */
export interface Progress {
  readonly done: number;
  readonly total: number;
}

export interface ProgressOptions {
  readonly stream?: NodeJS.WriteStream | undefined;
  readonly logEveryMs?: number;
}

export function formatDuration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

/** A status with the time left, on stderr: a bar on a terminal, and a line now and then in a log. */
export class ProgressLine {
  /** What was done before this line appeared. It does not count for the rate. */
  readonly earlier: number;
  private readonly start = performance.now();
  private readonly stream: NodeJS.WriteStream;
  private readonly bar: SingleBar | undefined;
  private readonly timer: NodeJS.Timeout | undefined;
  /** Shows the latest progress. */
  readonly update: () => void;

  constructor(
    progress: Progress,
    status: (perSecond: number) => string,
    { stream = process.stderr, logEveryMs = 30_000 }: ProgressOptions = {},
  ) {
    const text = (): string => {
      const perSecond = (progress.done - this.earlier) / this.seconds || 0;
      const left =
        perSecond > 0 ? `, ${formatDuration((progress.total - progress.done) / perSecond)} left` : "";
      return oneLine(status(perSecond) + left);
    };
    this.earlier = progress.done;
    this.stream = stream;
    this.update = () => {
      this.bar?.setTotal(progress.total);
      this.bar?.update(progress.done, { text: text() });
    };
    if (stream.isTTY) {
      // Without `linewrap` the bar turns the terminal's wrapping off, and a kill would leave it off.
      const options = { barsize: 20, clearOnComplete: true, linewrap: true, gracefulExit: false };
      this.bar = new SingleBar({ ...options, stream, format: "[{bar}] {text}" });
      this.bar.start(progress.total, progress.done, { text: text() });
    } else {
      this.timer = setInterval(() => this.note(text()), logEveryMs);
    }
  }

  get seconds(): number {
    return (performance.now() - this.start) / 1000;
  }

  /** Prints a line above the bar. */
  note(text: string): void {
    this.stream.write(`${this.bar?.isActive ? "\r\x1b[K" : ""}${oneLine(text)}\n`);
  }

  close(): void {
    clearInterval(this.timer);
    this.bar?.stop();
  }
}
