import type { Cursor } from "./cursor.ts";

export interface Move<C> {
  readonly token: number;
  readonly cursor: C;
}

/** Where each token leads, as far as they are allowed. */
export function follow<C extends Cursor<C>>(start: C, tokens: readonly number[]): Move<C>[] {
  const moves: Move<C>[] = [];
  for (const token of tokens) {
    const from = moves.at(-1)?.cursor ?? start;
    const cursor = from.finished ? undefined : from.after(token);
    if (!cursor) break;
    moves.push({ token, cursor });
  }
  return moves;
}

/** The forced moves that can be made without asking the model. A value that `isJudged` needs no more asking. */
export function unseenMoves<C extends Cursor<C>>(
  start: C,
  forced: readonly Move<C>[],
  isJudged?: (cursor: C) => boolean,
): readonly Move<C>[] {
  const seen = forced.findIndex(
    (move, index) => !isJudged?.(move.cursor) && (forced[index - 1]?.cursor ?? start).mustSee?.(move),
  );
  return seen < 0 ? forced : forced.slice(0, seen);
}
