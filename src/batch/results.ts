import type { Call, Problem } from "../generator/results.ts";
import type { Row, RowId } from "./rows.ts";

/** A call without an id of its own, since it takes its row's. */
export type RowCall<AnyCall = Call> = AnyCall extends Call ? Omit<AnyCall, "id"> : never;

export interface RowFailure {
  id: RowId;
  /** `line N: `, and then the cause. */
  error: string;
  /** Where the cause is a value that the schema forbids. */
  problems?: readonly Problem[];
}

/** `"error" in result` tells the two apart. */
export type BatchResult<AnyCall = Call> = ({ id: RowId } & RowCall<AnyCall>) | RowFailure;

/** What became of a request: a call, or why this request can have none. */
export type Outcome =
  { readonly call: RowCall } | { readonly fault: string; readonly problems?: readonly Problem[] };

export function resultOf({ id, line, unit = "line" }: Row, outcome: Outcome): BatchResult {
  if ("call" in outcome) return { id, ...outcome.call };
  const { fault, problems } = outcome;
  return { id, error: `${unit} ${line}: ${fault}`, ...(problems && { problems }) };
}

/** The line that a failure's `error` names. */
export function lineOfError(error: string): number | undefined {
  const match = /^(?:line|row) (\d+): /.exec(error);
  return match ? Number(match[1]) : undefined;
}
