import type { Model } from "../models/model.ts";
import type { Cursor, Ending } from "./cursor.ts";
import { BudgetTooSmallError, DeadEndError } from "./errors.ts";
import { tokenizeBytes } from "./prompt-tokens.ts";

export interface Limits {
  readonly maxTokens: number;
  readonly maxLength: number;
  readonly contextSize: number;
}

/** An ending in real tokens. Its cost includes what it must leave over. */
interface Closing {
  readonly tokens: readonly number[];
  readonly cost: number;
}

type Endable = Pick<Cursor<unknown>, "endings">;

/** Tells whether a valid ending still fits. A `position` counts the prompt's tokens too. */
export class Budget {
  private readonly lastPosition: number;

  constructor(
    private readonly model: Model,
    private readonly promptLength: number,
    private readonly limits: Limits,
  ) {
    this.lastPosition = Math.min(promptLength + limits.maxTokens, limits.contextSize);
  }

  /** The tokens left after the prompt. */
  get room(): number {
    return this.lastPosition - this.promptLength;
  }

  fits(cursor: Endable, position: number): boolean {
    for (const ending of cursor.endings()) {
      if (ending.length > this.limits.maxLength) continue;
      const room = this.lastPosition - position;
      // No token is shorter than a byte, so far from the limit nothing needs tokenizing.
      if (sizeOf(ending) + ending.reserve <= room) return true;
      const closing = closingOf(this.model, ending);
      if (closing && closing.cost <= room) return true;
    }
    return false;
  }

  /** Of the endings within `maxLength`, the one that takes the fewest tokens. */
  shortest(cursor: Endable): Closing | undefined {
    return [...cursor.endings()]
      .filter(({ length }) => length <= this.limits.maxLength)
      .flatMap((ending) => closingOf(this.model, ending) ?? [])
      .sort((a, b) => a.cost - b.cost)[0];
  }

  /** Throws, naming the limit at fault, unless a result fits after the prompt and `extra` more tokens. */
  require(cursor: Endable, extra = 0): void {
    if (this.fits(cursor, this.promptLength + extra)) return;
    const { maxTokens, maxLength } = this.limits;
    const length = Math.min(...Array.from(cursor.endings(), (ending) => ending.length));
    if (length > maxLength) {
      throw new BudgetTooSmallError(
        `The shortest valid result has ${length} characters, but maxLength is ${maxLength}.`,
      );
    }
    const shortest = this.shortest(cursor);
    if (!shortest) throw new DeadEndError("The model's vocabulary cannot spell a valid result.");
    const needed = extra + shortest.cost;
    const limit =
      needed > maxTokens
        ? `maxTokens leaves ${maxTokens}`
        : `the prompt leaves ${Math.max(0, this.room)} of the model's context`;
    throw new BudgetTooSmallError(`The shortest valid result takes ${needed} tokens, but ${limit}.`);
  }
}

function sizeOf({ pieces }: Ending): number {
  return pieces.reduce<number>((size, piece) => size + (typeof piece === "number" ? 1 : piece.length), 0);
}

function closingOf(model: Model, { pieces, reserve }: Ending): Closing | undefined {
  const runs: (number[] | number)[] = [];
  for (const piece of pieces) {
    const last = runs.at(-1);
    if (typeof piece === "number") runs.push(piece);
    else if (Array.isArray(last)) runs[runs.length - 1] = [...last, ...piece];
    else runs.push([...piece]);
  }
  const tokens = runs.flatMap((run) =>
    typeof run === "number" ? run : tokenizeBytes(model, Uint8Array.from(run)),
  );
  return tokens.every((token) => token !== undefined) ? { tokens, cost: tokens.length + reserve } : undefined;
}
