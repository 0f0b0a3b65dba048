import { ValueRejectedError } from "../../generator/errors.ts";
import type { Finished } from "../../journal/events.ts";
import { isInConversation, type Step, subtree } from "../../journal/step.ts";
import { toStored } from "../../journal/to-stored.ts";
import { type Definition, definitionOf } from "../definition.ts";
import { loadHistory } from "../hooks/history.ts";
import { applyTurnEnd } from "../hooks/turn-end.ts";
import { applyTurnStart } from "../hooks/turn-start.ts";
import { mergeSettings, type Settings } from "../settings.ts";
import type { Program } from "../types.ts";
import { PromptBuilder } from "./prompt-builder.ts";
import type { Run } from "./run.ts";
import type { Scope } from "./scope.ts";
import { Thread } from "./thread.ts";

interface TurnSetup {
  readonly run: Run;
  readonly step: Step;
  readonly path: string;
  readonly definition: Definition;
  readonly settings: Settings;
  /** Ignored if a conversation's turn already has its input in the log. */
  readonly input: unknown;
}

/** Runs one turn: its opening hooks, the program's body, and its closing hook. The caller logs the result. */
export async function runTurn(setup: TurnSetup): Promise<Finished> {
  const { run, step, path, definition, settings } = setup;
  const delegated = Boolean(step.parent ?? run.setup.original?.parent);
  const opening: Scope = { run, step, settings, turn: { step, delegated, sections: [] }, runNestedTurn };
  const { input, sections } = await applyTurnStart({ scope: opening, path }, setup.input);
  const parsed = await definition.parse(input);
  const scope = { ...opening, turn: { step, delegated, sections } };

  const thread = new Thread(await loadHistory({ scope, path }, definition));
  let returned: unknown;
  try {
    returned = await definition.body(new PromptBuilder(scope, thread, path), parsed);
  } catch (error) {
    // The user's next message may answer the problem, so later turns are shown this one.
    if (error instanceof ValueRejectedError && isInConversation(step) && !run.isStopped) {
      const messages = thread.toHistory(input, error.message, true);
      await run.journal.write({ type: "rejected", step: step.id, problems: error.problems, messages });
    }
    throw error;
  }
  // The program may have caught the error that stopped the run, and made up a result.
  run.throwIfStopped();

  const { output } = await applyTurnEnd({ scope, path }, input, returned);
  const messages = isInConversation(step)
    ? thread.toHistory(input, toStored(output), output !== returned)
    : undefined;
  return { type: "finished", step: step.id, output, messages };
}

/** Runs a turn of another program under the tool call that `scope` is at. This is a tool's `converse`. */
async function runNestedTurn(
  scope: Scope,
  toolPath: string,
  program: Program,
  input: unknown,
): Promise<unknown> {
  const { run, turn } = scope;
  const definition = definitionOf(program);
  const { name } = definition;
  const path = run.nextPath(toolPath, { converse: name, input });
  const needsPrevious = !run.find(path) && isInConversation(turn.step);
  const previous = needsPrevious ? await lastNestedTurn(name, scope) : undefined;
  const step = await run.start(path, scope.step, { kind: "turn", name, previous });
  const settings = mergeSettings(scope.settings, definition.settings);
  return run.logFailure(step, async () => {
    const finished = await runTurn({ run, step, path, definition, settings, input });
    await run.journal.write(finished);
    return finished.output;
  });
}

/** The id of the program's latest turn under this tool, on the caller's branch. */
async function lastNestedTurn(name: string, { run, turn, step: tool }: Scope): Promise<string | null> {
  for await (const caller of run.reader.lineage(turn.step.id)) {
    const below = subtree(caller, ({ kind }) => kind !== "turn").slice(1);
    const last = below.findLast(
      (step) => step.kind === "turn" && step.name === name && step.parent?.name === tool.name,
    );
    if (last) return last.id;
  }
  return null;
}
