import type { Message } from "../../core/messages.ts";
import { asMessages } from "../../generator/input.ts";
import { readBranch, showingAll, shownIds } from "../../journal/branch.ts";
import { NotFoundError } from "../../journal/errors.ts";
import type { RunReader } from "../../journal/run-reader.ts";
import { inputOf, isInConversation, messagesOf, type Step } from "../../journal/step.ts";
import type { Definition } from "../definition.ts";
import { roomForHook } from "../run/room.ts";
import type { StepScope } from "../run/scope.ts";
import type { History } from "../run/thread.ts";
import { asText, withSections } from "../text/messages.ts";
import { keyOf } from "./changes.ts";
import type { EarlierTurn, HookEvents } from "./plugin.ts";
import { runHooks } from "./run-hooks.ts";

type Range = Parameters<HookEvents["history"]["earlier"]>[0];

/** What a turn is shown of its branch. The choice is logged, so a resumed turn sees what it saw before. */
export async function loadHistory(at: StepScope, definition: Definition): Promise<History> {
  const { run, step } = at.scope;
  // The root turn of an evaluation sees what the original turn saw.
  const original = step.parent ? undefined : run.setup.original;
  if (!original && !step.shown && isInConversation(step)) await chooseHistory(at, definition);
  const turn = original ?? step;
  return { sections: turn.shown?.sections ?? [], messages: await messagesShownTo(turn, run.reader) };
}

export async function messagesShownTo({ shown, previous }: Step, reader: RunReader): Promise<Message[]> {
  if (shown?.type !== "shownMore") {
    const turns = await Promise.all((shown?.turns ?? []).map((id) => reader.step(id)));
    return turns.flatMap((turn) => messagesOf(turn) ?? []);
  }
  const branch = await readBranch(reader, previous);
  const ids = shownIds(shown, branch);
  const messages: Message[] = [];
  // Both lists are in the branch's order.
  let next = 0;
  for (const turn of branch) {
    if (turn.id !== ids[next]) continue;
    for (const message of turn.messages ?? []) messages.push(message);
    next++;
  }
  return messages;
}

/** Runs the `history` hooks, and logs the turns and the sections that they leave. */
async function chooseHistory(at: StepScope, { instruction, tools }: Definition): Promise<void> {
  const { run, step } = at.scope;
  const sections: string[] = [];
  // Undefined means the whole branch. That is read only if no plugin narrows it.
  let chosen: Step[] | undefined;

  async function earlier({ after, last = Number.POSITIVE_INFINITY }: Range = {}): Promise<Step[]> {
    const found: Step[] = [];
    for await (const turn of run.reader.lineage(step.previous)) {
      if (turn.id === after || found.length >= Math.min(last, chosen?.length ?? last)) break;
      if (messagesOf(turn) && (chosen?.includes(turn) ?? true)) found.push(turn);
    }
    return found.reverse();
  }

  async function findTurns(ids: readonly string[]): Promise<Step[]> {
    const missing = new Set(ids);
    const found: Step[] = [];
    for await (const turn of run.reader.lineage(step.previous)) {
      if (missing.size === 0) break;
      if (messagesOf(turn) && missing.delete(turn.id)) found.push(turn);
    }
    if (missing.size === 0) return found.reverse();
    throw new NotFoundError(`${JSON.stringify([...missing][0])} is no finished turn of this branch.`);
  }

  const room = roomForHook(at.scope, { messages: asMessages(asText(inputOf(step))), options: { tools } });
  function roomWith(history: readonly Message[]): Promise<number> {
    const opening = [instruction, ...at.scope.turn.sections, ...sections].filter(Boolean);
    // Templates expect a request at the end.
    const request = history.at(-1)?.role === "user" ? [] : asMessages("?");
    return room(withSections([...history, ...request], opening));
  }

  await runHooks("history", at, {
    event: () => ({ earlier: async (range) => (await earlier(range)).map(toEarlierTurn), roomWith }),
    async apply(change) {
      sections.push(...(change.sections ?? []));
      if (change.turns) chosen = await findTurns(change.turns.map(keyOf));
    },
  });
  const shown = chosen
    ? ({ type: "shown", turns: chosen.map(({ id }) => id) } as const)
    : showingAll(await readBranch(run.reader, step.previous));
  await run.journal.write({ ...shown, step: step.id, sections });
}

function toEarlierTurn(turn: Step): EarlierTurn {
  const [output, messages] = [turn.finished?.output, messagesOf(turn) ?? []];
  return structuredClone({ id: turn.id, input: inputOf(turn), output, messages });
}
