import type { Decoding, WrittenToken } from "./decoding.ts";
import type { TokenProbability } from "./ranking.ts";

/** A step at which the mask refuses the model's favourite. */
export interface Refusal<C> {
  /** The model's likeliest tokens, with the refused one first. */
  readonly picks: readonly TokenProbability[];
  /** Whether an ending still fits the budget, after this many more tokens have led to a cursor. */
  fits(cursor: C, tokens: number): boolean;
  /** The model's likeliest tokens after any others. */
  predict(tokens: readonly number[]): Promise<readonly TokenProbability[]>;
}

/** Replaces the result's bytes from `offset` on. The model's context only grows, and need not spell them. */
export interface Revision<C> {
  readonly offset: number;
  readonly bytes: Uint8Array;
  readonly cursor: C;
  readonly tokens: readonly WrittenToken[];
  /** Take the place of the value's steps, for its confidence. */
  readonly confidence?: readonly WrittenToken[];
}

/** Without a revision, the model chooses among the allowed tokens. */
export interface Ruling<C> {
  readonly revision?: Revision<C>;
  /** Whether the model wanted another value, and not only other markup. */
  readonly isAboutValue?: boolean;
  /** Whether the model meant to end a number here, which the next token then may not extend. */
  readonly endsNumber?: boolean;
  /** Whether what the model meant is valid, but does not fit the budget. */
  readonly isCut?: boolean;
}

/** Decides between the model and the mask. */
export interface Referee<C> {
  review(run: Decoding<C>, refusal: Refusal<C>): Promise<Ruling<C>>;
  /** Whether the cursor is in a value on which the verdict is final. */
  readonly isJudged: (cursor: C) => boolean;
  /** Called after each move. Gives the offset up to which no revision will change the bytes. */
  settle(run: Decoding<C>): number;
}
