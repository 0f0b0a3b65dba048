import type { PluginChange, Started } from "../../journal/events.ts";
import type { Journal } from "../../journal/journal.ts";
import { RunReader } from "../../journal/run-reader.ts";
import type { RunRecord } from "../../journal/run-record.ts";
import { type Approval, isDelegated, type Step } from "../../journal/step.ts";
import type { Store } from "../../journal/store.ts";
import { requestOf } from "../../journal/turn.ts";
import { ApprovalRequiredError, messageOf, TurnStateError } from "../errors.ts";
import type { TurnOptions } from "../run-options.ts";
import type { StepEvent } from "../turn-events.ts";
import { digest } from "./digest.ts";

export interface RunSetup extends TurnOptions {
  readonly journal: Journal;
  /** Where earlier turns are read from. */
  readonly store: Store;
  /** In an evaluation, the rated step that is being run again. */
  readonly original?: Step | undefined;
}

/** One attempt at a run. To resume, a new attempt replays the body and finds finished steps by their paths. */
export class Run {
  readonly journal: Journal;
  readonly record: RunRecord;
  readonly reader: RunReader;
  /** The unanswered approvals that this attempt has met. Once there is one, no new work starts. */
  readonly waitingFor = new Set<Approval>();
  private readonly occurrences = new Map<string, number>();
  private readonly inFlight = new Set<Promise<unknown>>();
  /** One for each tool with side effects that an earlier attempt started. */
  private readonly repeats: readonly Approval[];
  private hasEnded = false;

  constructor(readonly setup: RunSetup) {
    this.journal = setup.journal;
    this.record = setup.journal.record;
    this.reader = new RunReader(setup.store, this.record);
    this.repeats = [...this.record.approvals.values()].filter(({ isRepeat }) => isRepeat);
  }

  /**
   * A step's path is a hash of its parent path, its request, and the number of identical requests before it.
   * Start order would not do, since it changes on replay. The request alone would merge repeated samples.
   */
  nextPath(parentPath: string, request: unknown): string {
    const content = digest([parentPath, request]);
    const occurrence = this.occurrences.get(content) ?? 0;
    this.occurrences.set(content, occurrence + 1);
    return digest([content, occurrence]);
  }

  find(path: string): Step | undefined {
    return this.record.steps.get(`${this.record.id}/${path}`);
  }

  /** Returns the step at a path. Logs its start, unless an earlier attempt did. */
  async start(path: string, parent: Step, about: Omit<Started, "type" | "step" | "parent">): Promise<Step> {
    const step = `${this.record.id}/${path}`;
    if (!this.find(path)) await this.journal.write({ type: "started", step, parent: parent.id, ...about });
    return this.find(path) as Step;
  }

  async logChange(change: PluginChange): Promise<void> {
    await this.journal.write({ type: "changed", ...change });
    this.setup.onChange?.(change);
    this.emit(this.record.steps.get(change.step) as Step, { type: "change", change });
  }

  emit(step: Step, event: StepEvent): void {
    this.setup.onEvent?.({ ...event, step: step.id, delegated: isDelegated(step) });
  }

  /** Runs a step's task and logs its failure. An error after the run has stopped is not the step's failure. */
  async logFailure<T>(step: Step, task: () => Promise<T>): Promise<T> {
    try {
      return await task();
    } catch (error) {
      if (!this.isStopped)
        await this.journal.write({ type: "failed", step: step.id, error: messageOf(error) });
      throw error;
    }
  }

  /**
   * Whether an earlier attempt left a call of this tool unfinished, in a step that this attempt has not met.
   * That happens when the program changed or its prompt holds the time: the same call gets another path.
   */
  mayRepeat(tool: string): boolean {
    return this.repeats.some((approval) => {
      const { step, answer } = approval;
      return step.name === tool && !step.finished && !answer?.approved && !this.waitingFor.has(approval);
    });
  }

  get isStopped(): boolean {
    const { journal, waitingFor, setup } = this;
    return Boolean(journal.failure || waitingFor.size > 0 || setup.signal?.aborted || this.hasEnded);
  }

  /** Called before any new work, so a program cannot continue by catching the error. */
  throwIfStopped(): void {
    if (this.journal.failure) throw this.journal.failure.error;
    this.setup.signal?.throwIfAborted();
    if (this.waitingFor.size > 0) throw this.approvalError();
    if (this.hasEnded)
      throw new TurnStateError("The program has ended, so its prompt can start no more work.");
  }

  approvalError(): ApprovalRequiredError {
    const { id } = this.record;
    const requests = Array.from(this.waitingFor, (approval) => requestOf(id, approval));
    return new ApprovalRequiredError(id, requests);
  }

  /**
   * Makes `end` wait for this work, so its result is logged even if a sibling fails. It also prevents an
   * unhandled rejection if the work fails while the program awaits something else.
   */
  track<T>(work: Promise<T>): Promise<T> {
    const forget = (): boolean => this.inFlight.delete(work);
    this.inFlight.add(work);
    work.then(forget, forget);
    return work;
  }

  async end(): Promise<void> {
    this.hasEnded = true;
    while (this.inFlight.size > 0) await Promise.allSettled(this.inFlight);
  }
}
