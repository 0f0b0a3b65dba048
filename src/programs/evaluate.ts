import { InvalidArgumentError } from "../core/errors.ts";
import { listTurns } from "../journal/conversations.ts";
import { randomId } from "../journal/holder.ts";
import { Journal } from "../journal/journal.ts";
import { MemoryStore } from "../journal/memory-store.ts";
import { RunRecord, type Step } from "../journal/run-record.ts";
import type { Store } from "../journal/store.ts";
import { inputOf, type Turn, turnOf } from "../journal/turn.ts";
import { carryOut } from "./carry-out.ts";
import { type Definition, definitions, type Program, type TurnOptions } from "./definition.ts";

export interface EvaluateOptions extends TurnOptions {
  /** Rated callees and delegates that cannot be found through the `tools` of an AI function. */
  readonly programs?: readonly Program[] | undefined;
}

/** A rated answer, and what the same request gives today. */
export interface Evaluation {
  /** The id that was rated. */
  readonly id: string;
  readonly rating: unknown;
  /** The name of the program that was asked again. */
  readonly program: string;
  readonly input: unknown;
  /** What it answered then. */
  readonly before: unknown;
  /** What it answers now, as JSON. Undefined if it failed. */
  readonly output: unknown;
  /** The new turn, with its changes, tree and any error. It is not stored. */
  readonly turn: Turn;
}

export async function evaluate(
  store: Store,
  conversation: string,
  known: readonly Definition[],
  options: TurnOptions,
): Promise<Evaluation[]> {
  const rated: Step[] = [];
  for (const id of await listTurns(store, conversation)) {
    const { steps } = await RunRecord.read(store, id);
    rated.push(...[...steps.values()].filter(({ rating }) => rating !== undefined));
  }
  // Every program is found first, so that a missing one shows before any model time is spent.
  const cases = rated.map((step) => {
    const original = answerOf(step);
    return { step, original, definition: find(original, known) };
  });

  const evaluations: Evaluation[] = [];
  for (const { step, original, definition } of cases) {
    const turn = await askAgain(store, original, definition, options);
    const then = { program: original.name, input: inputOf(original), before: original.finished?.output };
    evaluations.push({ id: step.id, rating: step.rating, ...then, output: turn.output, turn });
  }
  return evaluations;
}

/** The nearest step that can be asked on its own. A delegate's tool call stands for the delegate's turn. */
function answerOf(rated: Step): Step {
  let step = (rated.kind === "tool" && rated.children.find(({ kind }) => kind === "turn")) || rated;
  while (step.parent && step.kind !== "turn" && step.prompt !== "new") step = step.parent;
  return step;
}

/** The program of a step. Names may repeat, so a delegate goes by its tool's name where that is known. */
function find({ name, parent }: Step, [root, ...named]: readonly Definition[]): Definition {
  if (!parent) return root;
  const reachable = new Set([...named, root]);
  const underTool = new Set<Definition>();
  for (const { tools } of reachable) {
    for (const tool of tools) {
      // A tool that runs a program says so in its `program` member, as those from `delegate` do.
      const inner = "program" in tool && definitions.get(tool.program as Program);
      if (inner) reachable.add(inner);
      if (inner && parent.kind === "tool" && tool.name === parent.name) underTool.add(inner);
    }
  }
  const matches = [...(underTool.size > 0 ? underTool : new Set(named))].filter((each) => each.name === name);
  if (matches.length === 1) return matches[0];
  const advice = matches.length === 0 ? "Pass that program in `programs`" : "Several programs have that name";
  throw new InvalidArgumentError(`An answer of ${name} is rated. ${advice}.`);
}

async function askAgain(
  store: Store,
  original: Step,
  definition: Definition,
  options: TurnOptions,
): Promise<Turn> {
  const { name, previous } = original;
  const step = randomId();
  const journal = await Journal.open(new MemoryStore(), step);
  await journal.write({ type: "started", step, kind: "turn", name, previous });
  // One answer that fails is a result, and is on its turn. It must not cost the others.
  await Promise.allSettled([
    carryOut(definition, inputOf(original), { ...options, journal, store, original }),
  ]);
  options.signal?.throwIfAborted();
  return turnOf(journal.record);
}
