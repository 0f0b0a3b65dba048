import { InvalidArgumentError } from "../../core/errors.ts";
import { checkOptions, LIST } from "../../core/option-rules.ts";
import { eventStream } from "../../generator/event-stream.ts";
import {
  moveHead,
  readPending,
  readState,
  readTurn,
  readTurns,
  reopen,
} from "../../journal/conversations.ts";
import { NotFoundError } from "../../journal/errors.ts";
import type { Answered, Holder } from "../../journal/events.ts";
import { Journal } from "../../journal/journal.ts";
import { randomId } from "../../journal/random-id.ts";
import { RunReader, runIdOf } from "../../journal/run-reader.ts";
import type { RunRecord } from "../../journal/run-record.ts";
import type { Store } from "../../journal/store.ts";
import { type ApprovalRequest, type Turn, turnOf } from "../../journal/turn.ts";
import { type Definition, definitionOf } from "../definition.ts";
import { TurnStateError } from "../errors.ts";
import { checkPlugins } from "../hooks/check-plugins.ts";
import { defaultStore } from "../run/default-store.ts";
import { executeRun } from "../run/execute.ts";
import { STORE, TURN_RULES, type TurnOptions } from "../run-options.ts";
import type { ConversationStreamEvent, TurnEvent } from "../turn-events.ts";
import type { Program, ProgramArguments } from "../types.ts";
import { type EvaluateOptions, type Evaluation, evaluate } from "./evaluate.ts";
import { withLock } from "./lock.ts";

export interface ConversationOptions extends TurnOptions {
  /** Default: memory, shared by this program's conversations. */
  readonly store?: Store | undefined;
}

/**
 * Keeps a program's turns under an id. All its state is in the store, so any process can open it.
 * @example
 * const chat = conversation(ai({ description: "Answer questions.", model }), "ana");
 * const turn = await chat.send("Why is the sky blue?");
 */
export function conversation<Input, Output>(
  program: Program<Input, Output>,
  id: string,
  options: ConversationOptions = {},
): Conversation<Input, Output> {
  if (typeof id !== "string" || id === "") {
    throw new InvalidArgumentError("A conversation's id must be a non-empty string.");
  }
  checkOptions(options, { ...TURN_RULES, store: STORE });
  checkPlugins(options.plugins);
  return new Conversation(definitionOf(program), id, options);
}

export class Conversation<Input = unknown, Output = unknown> {
  readonly #definition: Definition;
  readonly #options: TurnOptions;
  readonly #store: Store;

  /** @internal */
  constructor(
    definition: Definition,
    readonly id: string,
    { store = defaultStore(definition), ...options }: ConversationOptions,
  ) {
    this.#definition = definition;
    this.#options = options;
    this.#store = store;
  }

  /**
   * Runs a new turn. It resolves when the turn is done or waits for a person, and rejects if it fails.
   * @example
   * const turn = await chat.send("Tell Bo that I am late.");
   * console.log(turn.status === "waiting" ? turn.pending : turn.output);
   */
  async send(...[input, given]: ProgramArguments<Input, TurnOptions>): Promise<Turn<Output>> {
    return this.#send(input, this.#mergeOptions(given));
  }

  /**
   * `send`, event by event, and then `done` with the turn. Leaving the loop stops the turn, which fails.
   * @example
   * for await (const event of chat.stream("Thank you.")) {
   *   if (event.type === "text") process.stdout.write(event.delta);
   * }
   */
  stream(
    ...[input, given]: ProgramArguments<Input, TurnOptions>
  ): AsyncGenerator<ConversationStreamEvent<Output>, void, undefined> {
    return eventStream(async (emit, left) => {
      const options = this.#mergeOptions(given);
      const onEvent = (event: TurnEvent): void => {
        options.onEvent?.(event);
        emit(event);
      };
      options.signal?.throwIfAborted();
      const controller = new AbortController();
      // Not AbortSignal.any, which on Node 20 leaks memory into a signal that outlives many turns.
      const abort = (): void => controller.abort(options.signal?.reason);
      for (const signal of [options.signal, left]) signal?.addEventListener("abort", abort);
      try {
        emit({
          type: "done",
          turn: await this.#send(input, { ...options, onEvent, signal: controller.signal }),
        });
      } finally {
        options.signal?.removeEventListener("abort", abort);
      }
    });
  }

  /**
   * The turns of the current branch, oldest first. Their outputs are read back from JSON.
   * @example
   * for (const { input, output } of await chat.turns()) console.log(input, output);
   */
  async turns(): Promise<Turn<Output>[]> {
    return (await readTurns(this.#store, this.id)) as Turn<Output>[];
  }

  /** The tool calls that wait for a person, on any branch. */
  pending(): Promise<ApprovalRequest[]> {
    return readPending(this.#store, this.id);
  }

  /**
   * Lets the call run, and resumes its turn. A second answer to the same request throws.
   * @example
   * const [request] = await chat.pending();
   * const turn = await chat.approve(request.id);
   */
  approve(requestId: string, options?: TurnOptions): Promise<Turn<Output>> {
    return this.#answer({ type: "answered", request: requestId, approved: true }, options);
  }

  /**
   * Tells the model that the call was refused, and why, and resumes its turn.
   * @example
   * const [request] = await chat.pending();
   * const turn = await chat.deny(request.id, "Ask Bo first.");
   */
  async deny(requestId: string, reason?: string, options?: TurnOptions): Promise<Turn<Output>> {
    if (typeof (reason ?? "") !== "string") throw new InvalidArgumentError("The reason must be a string.");
    return this.#answer({ type: "answered", request: requestId, approved: false, reason }, options);
  }

  /**
   * Resumes a turn that failed or was interrupted, by default the last. Finished steps are reused.
   * @example
   * const turn = await chat.resume();
   */
  async resume(turnId?: string, given?: TurnOptions): Promise<Turn<Output>> {
    const options = this.#mergeOptions(given);
    return this.#withLock(async () => {
      const journal = await this.#open(turnId ?? (await readState(this.#store, this.id)).head);
      const { record } = journal;
      this.#checkResumable(record);
      return journal.withHolder(async (holder) => {
        await journal.writeIf(() => (record.status === "done" ? undefined : { type: "claimed", holder }));
        return this.#execute(journal, undefined, options);
      });
    });
  }

  /**
   * Makes the next turn follow this one, in every process. The turns after it stay on their own branch.
   * @example
   * const [first] = await chat.turns();
   * await chat.branch(first.id);
   */
  async branch(turnId: string): Promise<this> {
    await this.#withLock(async () => {
      const { record } = await this.#open(turnId);
      if (record.id !== turnId) throw new NotFoundError(`${JSON.stringify(turnId)} is a step, not a turn.`);
      const move = { type: "branch", head: turnId } as const;
      while (!(await moveHead(this.#store, this.id, await readState(this.#store, this.id), move)));
    });
    return this;
  }

  /**
   * Rates a turn, or any step in its tree, with any JSON value. A later rating replaces an earlier one.
   * @example
   * const turn = await chat.send("Why is the sky blue?");
   * await chat.rate(turn.id, "too long");
   */
  async rate(id: string, rating: unknown): Promise<void> {
    if (rating === undefined) throw new InvalidArgumentError('A rating is needed, such as 1 or "wrong".');
    const journal = await this.#open(id);
    const step = journal.record.steps.get(id);
    if (!step) throw new NotFoundError(`Turn ${journal.record.id} has no step ${JSON.stringify(id)}.`);
    if (!step.finished) throw new TurnStateError(`${JSON.stringify(id)} has no answer to rate yet.`);
    await journal.write({ type: "rated", step: id, rating });
  }

  /**
   * Asks for every rated answer again, with today's plugins and model. Nothing is stored or changed.
   * @example
   * for (const { before, output } of await chat.evaluate({ model })) console.log(before, output);
   */
  async evaluate({ programs = [], ...given }: EvaluateOptions = {}): Promise<Evaluation[]> {
    checkOptions({ programs }, { programs: LIST });
    const known = [this.#definition, ...programs.map(definitionOf)];
    return evaluate(this.#store, this.id, { known, options: this.#mergeOptions(given), overrides: given });
  }

  /** A plugin's entries on the current branch, oldest first: of one kind, or of all. */
  async entries<Data = unknown>(plugin: string | { readonly name: string }, kind?: string): Promise<Data[]> {
    const { head } = await readState(this.#store, this.id);
    const name = typeof plugin === "string" ? plugin : plugin.name;
    return (await new RunReader(this.#store).entries(head, name, kind)) as Data[];
  }

  #send(input: unknown, options: TurnOptions): Promise<Turn<Output>> {
    return this.#withLock(async () => {
      for (;;) {
        const turn = await this.#trySend(input, options);
        if (turn) return turn;
      }
    });
  }

  /** Returns undefined if another process added a turn first. The log begun here is then left unused. */
  async #trySend(input: unknown, options: TurnOptions): Promise<Turn<Output> | undefined> {
    options.signal?.throwIfAborted();
    const store = this.#store;
    const state = await readState(store, this.id);
    const { head: previous = null } = state;
    if (previous && (await readTurn(store, previous)).status === "waiting") {
      throw new TurnStateError(
        `Turn ${previous} waits for a person. Approve or deny what pending() lists, or branch from an earlier turn.`,
      );
    }
    const step = randomId();
    const { name } = this.#definition;
    const journal = await Journal.open(store, step);
    return journal.withHolder(async (holder) => {
      await journal.write({ type: "claimed", holder });
      await journal.write({ type: "started", step, kind: "turn", name, conversation: this.id, previous });
      const isAdded = await moveHead(store, this.id, state, { type: "turn", head: step });
      return isAdded ? this.#execute(journal, input, options) : undefined;
    });
  }

  async #answer(answer: Answered, given: TurnOptions | undefined): Promise<Turn<Output>> {
    const options = this.#mergeOptions(given);
    return this.#withLock(async () => {
      const journal = await this.#open(answer.request);
      this.#checkResumable(journal.record);
      return journal.withHolder(async (holder) => {
        await journal.writeIf(() => answerEvent(journal.record, answer, holder));
        return this.#execute(journal, undefined, options);
      });
    });
  }

  /** Runs the turn if this process holds it. Otherwise its holder does, and this returns its present state. */
  async #execute(journal: Journal, input: unknown, options: TurnOptions): Promise<Turn<Output>> {
    if (journal.isHolder) await reopen(this.#store, this.id, journal.record.id);
    const setup = { ...options, journal, store: this.#store };
    const result = journal.isHolder ? await executeRun(this.#definition, input, setup) : {};
    return { ...turnOf(journal.record), ...("output" in result && result) } as Turn<Output>;
  }

  /** Opens the log that holds a turn, step or request of this conversation. */
  async #open(id: string | undefined): Promise<Journal> {
    const journal = typeof id === "string" ? await Journal.open(this.#store, runIdOf(id)) : undefined;
    if (journal?.record.steps.get(journal.record.id)?.conversation === this.id) return journal;
    const wanted = id === undefined ? "no turns" : `nothing with the id ${JSON.stringify(id)}`;
    throw new NotFoundError(`Conversation ${JSON.stringify(this.id)} has ${wanted}.`);
  }

  #checkResumable({ id, steps }: RunRecord): void {
    const { name, received } = steps.get(id) ?? {};
    if (name !== this.#definition.name) {
      throw new TurnStateError(
        `Turn ${id} was begun by ${name}, so ${this.#definition.name} cannot take it on.`,
      );
    }
    if (!received) throw new TurnStateError(`Turn ${id} ended before its input was stored. Send it again.`);
  }

  #mergeOptions(given: TurnOptions = {}): TurnOptions {
    checkOptions(given, TURN_RULES);
    checkPlugins(given.plugins);
    const set = Object.entries(given).filter(([, value]) => value !== undefined);
    return { ...this.#options, ...Object.fromEntries(set) };
  }

  #withLock<T>(task: () => Promise<T>): Promise<T> {
    return withLock(this.#store, this.id, task);
  }
}

/** The event to log for an answer. It also claims the turn, unless another process is running it. */
function answerEvent({ approvals, status }: RunRecord, answer: Answered, holder: Holder): Answered {
  const label = `Request ${JSON.stringify(answer.request)}`;
  const approval = approvals.get(answer.request);
  if (!approval) throw new NotFoundError(`${label} does not exist.`);
  if (approval.answer) {
    throw new TurnStateError(`${label} was already ${approval.answer.approved ? "approved" : "denied"}.`);
  }
  if (status === "done" || approval.step.finished || (approval.isRepeat && status === "running")) {
    throw new TurnStateError(`${label} no longer waits for an answer.`);
  }
  return status === "running" ? answer : { ...answer, holder };
}
