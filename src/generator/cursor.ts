/** Stands for a control token among the bytes written. UTF-8 never holds it. */
export const CONTROL_BYTES = Uint8Array.of(0xff);

/** One way to finish from here. */
export interface Ending {
  /** Bytes, and control tokens by id. */
  readonly pieces: readonly (Uint8Array | number)[];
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
  /** Whether JSON is being written, where punctuation ends a value. */
  readonly inJson?: boolean;
  /** Where a token leads, if it is allowed. */
  after(token: number): Self | undefined;
  /** The finished cursor, if the result may end here. `isCut` tells that the budget ends it, not the model. */
  end(isCut?: boolean): Self | undefined;
  /** What must come next, which may be nothing. */
  forced(): number[];
  /** At least the allowed tokens, or undefined where only trying each one can tell. */
  mask(): Uint32Array | undefined;
  /** Short ways to finish, made one at a time. One of more than `mostBytes` may be left incomplete. */
  endings(mostBytes: number): Iterable<Ending>;
}
