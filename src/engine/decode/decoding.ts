// What the decode loop writes, and what it notes on the way.

import type { JsonValue } from "../../core/json-schema.ts";
import type { TokenProbability } from "./ranking.ts";

/** One token, and how it came about. */
export interface WrittenToken {
  readonly token: number;
  /** Where its bytes begin. */
  readonly offset: number;
  /** What the model could choose from. Absent where the token was forced. */
  readonly options?: readonly TokenProbability[] | undefined;
  /** What confidence is taken from: the model's likeliest tokens, allowed or not. Absent where it was not asked. */
  readonly picks?: readonly TokenProbability[] | undefined;
  /** The model's first choice, where that was refused. */
  readonly overruled?: TokenProbability | undefined;
  /** Whether the model wrote it with no mask, to finish a value. */
  readonly isUnmasked?: boolean | undefined;
}

export interface Decoding<C> {
  cursor: C;
  /** The prompt and the generated tokens. A token that only ends the result is left out. */
  readonly tokens: number[];
  readonly bytes: number[];
  readonly steps: WrittenToken[];
  /** The offset up to which the bytes are final. A revision may still replace those after it. */
  settledTo: number;
  /** What the referee has noted. */
  readonly values: ValuePlace[];
  readonly disagreements: Disagreement[];
  /** The offset from which the budget changed the result, if it did. */
  cutAt: number | undefined;
  /** Whether it was cut because the model only repeated itself. */
  isStuck: boolean;
}

/** A value of the result that is not what the model set out to write. */
export interface Disagreement {
  readonly path: readonly string[];
  /** Where in the decoding the value begins. */
  readonly offset: number;
  /** The model plainly meant a forbidden value, or had a wording of its own, or no value at all, or it babbled. */
  readonly kind: "forbidden" | "reworded" | "absent" | "babble";
  readonly meant?: JsonValue;
  /** The probability of the least likely token in that. */
  readonly weakestStep: number;
  /** The values that `meant` could stand for, where there are several. */
  readonly meanings?: readonly string[];
  /** Where the model wanted one more item in the list at `path`: whether `meant` is that, or only its first scalar. */
  readonly extraItem?: "scalar" | "container";
}

/** Where a value of a document begins. */
export interface ValuePlace {
  readonly path: readonly string[];
  readonly start: number;
  /** How many of the bytes from `start` on it takes. 0 for an array or an object. */
  lengthIn(bytes: readonly number[]): number;
}
