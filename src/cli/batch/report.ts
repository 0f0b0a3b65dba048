import type { Ledger } from "../../batch/job/ledger.ts";
import { formatDuration } from "../../core/progress-line.ts";
import type { JobReport } from "../job-monitor.ts";
import { counted } from "../terminal-text.ts";

const rate = (perSecond: number): string =>
  `${perSecond.toLocaleString("en", { maximumSignificantDigits: 3 })} rows/s`;

export function batchReport(out: string): JobReport<Ledger> {
  return {
    status: ({ done, total, errors }, perSecond) =>
      `${done}/${total}, ${counted(errors, "error")}${perSecond > 0 ? `, ${rate(perSecond)}` : ""}`,

    summary({ done, total, calls, cutShort, toReview, errors, firstErrors }, { earlier, seconds }) {
      const [unshown, added] = [errors - firstErrors.length, done - earlier];
      const share = done < total ? `${done.toLocaleString("en")} of ` : "";
      const cut = cutShort > 0 ? ` (${cutShort.toLocaleString("en")} cut short)` : "";
      const sentences = [
        `${share}${counted(total, "row")} in ${out}: ${counted(calls, "call")}${cut}, ${counted(errors, "error")}.`,
        toReview > 0 && `${counted(toReview, "row")} to review.`,
        earlier > 0 && `Earlier runs did ${counted(earlier, "row")}.`,
        added > 0 &&
          `This run did ${counted(added, "row")} in ${formatDuration(seconds)}, at ${rate(added / seconds)}.`,
      ];
      const more = unshown > 0 ? [`... and ${counted(unshown, "more error")}`] : [];
      return [...firstErrors, ...more, sentences.filter(Boolean).join(" ")];
    },
  };
}
