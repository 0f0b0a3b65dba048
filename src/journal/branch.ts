// A conversation's turn is shown all the turns before it. So that its cost does not grow with their number, the
// log holds only what it is shown beyond an earlier turn, and a process remembers the branches that it has read.

import { LRUCache } from "lru-cache";
import type { Message } from "../core/messages.ts";
import type { Shown, ShownMore } from "./events.ts";
import type { RunReader } from "./run-reader.ts";
import { messagesOf } from "./step.ts";
import type { Store } from "./store.ts";

/** What later turns need of an earlier one. */
export interface PastTurn {
  readonly id: string;
  readonly previous: string | null | undefined;
  /** Undefined if later turns are not shown it. */
  readonly messages: readonly Message[] | undefined;
  readonly shown: Shown | ShownMore | undefined;
  /** False while its run may be resumed, which could change it. */
  readonly isFinal: boolean;
}

const REMEMBERED_BRANCHES = 64;

/** For each store, branches by their last turn. */
const remembered = new WeakMap<Store, LRUCache<string, readonly PastTurn[]>>();

/** A turn and those before it, oldest first. Only turns that are new or may have changed are read. */
export async function readBranch(reader: RunReader, head: string | null | undefined): Promise<PastTurn[]> {
  if (!head) return [];
  const branches = remembered.get(reader.store) ?? new LRUCache({ max: REMEMBERED_BRANCHES });
  remembered.set(reader.store, branches);

  const added: PastTurn[] = [];
  let next: PastTurn["previous"] = head;
  while (next && !branches.has(next)) {
    const turn = await readPastTurn(reader, next);
    added.push(turn);
    next = turn.previous;
  }
  const branch = [...((next && branches.get(next)) || [])];
  if (next) branches.delete(next);
  for (let index = 0; index < branch.length; index++) {
    if (!branch[index].isFinal) branch[index] = await readPastTurn(reader, branch[index].id);
  }
  const whole = branch.concat(added.reverse());
  branches.set(head, whole);
  return whole;
}

/** The ids that an event stands for. `branch` holds the turns before the event's own. */
export function shownIds(event: Shown | ShownMore, branch: readonly PastTurn[]): string[] {
  const events = [event];
  for (let index = branch.length - 1, last = event; index >= 0 && last.type === "shownMore"; index--) {
    const { id, shown } = branch[index];
    if (id !== last.base || !shown) continue;
    events.push(shown);
    last = shown;
  }
  const ids: string[] = [];
  for (const { turns } of events.reverse()) for (const id of turns) ids.push(id);
  return ids;
}

/** The shortest way to log that a turn is shown every finished turn of its branch. */
export function showingAll(
  branch: readonly PastTurn[],
): Pick<Shown, "type" | "turns"> | Pick<ShownMore, "type" | "base" | "turns"> {
  const turns = branch.filter(({ messages }) => messages).map(({ id }) => id);
  const base = branch.findLast(({ shown }) => shown);
  const known = base?.shown ? shownIds(base.shown, branch) : [];
  // They differ where a plugin narrowed the history, or where a failed turn has been resumed since.
  if (!base || known.some((id, index) => id !== turns[index])) return { type: "shown", turns };
  return { type: "shownMore", base: base.id, turns: turns.slice(known.length) };
}

async function readPastTurn(reader: RunReader, id: string): Promise<PastTurn> {
  const turn = await reader.step(id);
  const isFinal = (await reader.recordOf(id)).status === "done";
  return { id, previous: turn.previous, messages: messagesOf(turn), shown: turn.shown, isFinal };
}
