import type { LongEndings } from "../../constrainer/long-endings.ts";

/** One way to finish from here. */
export interface Ending {
  readonly pieces: readonly Uint8Array[];
  /** The characters of the finished result. */
  readonly length: number;
  /** Tokens to leave over for what is decoded afterwards. */
  readonly reserve: number;
}

/** An immutable position in what may be written. It is all that the decode loop knows of a constraint. */
export interface Cursor<Self> {
  /** How many bytes belong to the result so far. */
  readonly offset: number;
  readonly finished: boolean;
  /** Whether arguments or a structured answer are being written, where punctuation ends a value. */
  readonly inDocument?: boolean;
  /** Whether a backslash here could only begin a needless escape. */
  readonly needsNoEscape?: boolean;
  /** Where a token leads, if it is allowed. */
  after(token: number): Self | undefined;
  /** The finished cursor, if the result may end here. `isCut` tells that the budget ends it, not the model. */
  end(isCut?: boolean): Self | undefined;
  /** The tokens to jump forward over: those that must come next, if any. */
  forced(): number[];
  /** Whether the model must be asked before a forced move, since it bears on a value. */
  mustSee?(move: { readonly token: number; readonly cursor: Self }): boolean;
  /** At least the allowed tokens, or undefined where only trying each one can tell. */
  mask(): Uint32Array | undefined;
  /**
   * Short ways to finish, made one at a time. One of more than `mostBytes` may be left incomplete. With `long`,
   * an ending may lack some bytes, and its length and reserve are then upper bounds that count them.
   */
  endings(mostBytes: number, long?: LongEndings): Iterable<Ending>;
}
