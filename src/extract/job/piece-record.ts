import type { Gap } from "../extractor.ts";
import type { Found, Held } from "../overlap.ts";
import type { DraftStep } from "../record/draft.ts";
import type { RejectedItem } from "../rejected-items.ts";

/** What one piece added to a job. The job's log holds these, and every output is written from them. */
export interface PieceRecord {
  /** The index of the document. */
  readonly document: number;
  /** Where the piece starts. The items of later pieces start no earlier. */
  readonly start: number;
  /** Where the next piece starts. Absent at the document's end. */
  readonly next?: number | undefined;
  readonly settled: readonly Found[];
  /** Absent in the log of an earlier release. */
  readonly rejected?: readonly RejectedItem[];
  readonly held?: Held | undefined;
  /** With one record for each document: what this piece added to it. */
  readonly step?: DraftStep | undefined;
  readonly gaps: readonly Gap[];
}
