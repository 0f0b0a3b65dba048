import type { CallOptions } from "../options.ts";

/** What a quotation can stand for. */
export type ValueKind = "number" | "date" | "date-time" | "time";

export type ReadingOptions = Pick<CallOptions, "now" | "locale">;

/** What the words of a quotation stand for. */
export interface Reading {
  /** The value's JSON. Beside `doubt` it is only the closest value, where there is one. */
  readonly json?: string | undefined;
  /** Why the words have no plain meaning, as the end of a problem's message. */
  readonly doubt?: string | undefined;
  /** Whether a part that the words leave open, such as the year, was filled in by rule. */
  readonly isFilledIn?: boolean;
}

/** Words of a text, and where they begin in it. */
export interface Phrase {
  readonly text: string;
  readonly index: number;
}

export function ambiguous(meanings: readonly string[], json?: string): Reading {
  return { json, doubt: `it could mean ${meanings.join(" or ")}, and the option \`locale\` says which` };
}
