import { type Progress, ProgressLine } from "../core/progress-line.ts";
import type { Monitor } from "../jobs/job.ts";
import { untilInterrupted } from "./interruption.ts";

/** How one kind of job puts its progress into words. */
export interface JobReport<Tally> {
  status(tally: Tally, perSecond: number): string;
  /** The closing lines. They cover the whole output, with the results of earlier runs. */
  summary(tally: Tally, run: Pick<ProgressLine, "earlier" | "seconds">): string[];
}

/** The exit status where a part has no whole answer. 1 is kept for a run that could not go on. */
export const SOME_PARTS_FAILED = 2;

/** Shows a job's progress on stderr, and lets SIGINT and SIGTERM stop it. */
export function terminalMonitor<Tally extends Progress>(
  { status, summary }: JobReport<Tally>,
  stream?: NodeJS.WriteStream,
): Monitor<Tally> {
  return async (tally, work) => {
    const line = new ProgressLine(tally, (perSecond) => status(tally, perSecond), { stream });
    try {
      await untilInterrupted((signal) =>
        work({ signal, note: (text) => line.note(text), update: line.update }),
      );
    } finally {
      line.close();
      const lines = summary(tally, line);
      if (tally.done < tally.total) lines[lines.length - 1] += " Run the same command to resume.";
      for (const text of lines) line.note(text);
    }
  };
}
