// Continuous batching: the pending tokens of all sequences are joined into one forward pass after another.

import { noteEventLoopTurn } from "../../core/event-loop.ts";
import type { PassCosts } from "../speculation.ts";
import type { PassTimer } from "./pass-timer.ts";
import { planPass, type Share } from "./plan-pass.ts";

/** One sequence of a runtime. Calls of `evaluate` that are made together, in the lanes' order, are one pass. */
export interface Lane<Input, Output> {
  readonly canPad: boolean;
  /** Gives an output for each input. `padding` filler tokens are evaluated after them, and erased. */
  evaluate(inputs: readonly Input[], padding: number): Promise<readonly Output[]>;
}

interface Job<Input, Output> {
  readonly inputs: readonly Input[];
  readonly outputs: Output[];
  readonly signal: AbortSignal | undefined;
  resolve(outputs: Output[]): void;
  reject(reason: unknown): void;
}

export class Batcher<Input, Output> {
  /** In the order of the runtime's sequence ids. */
  readonly lanes: Lane<Input, Output>[] = [];
  /** Settles once no pass is running or due. */
  idle: Promise<void> = Promise.resolve();
  private readonly jobs = new Map<Lane<Input, Output>, Job<Input, Output>>();
  /** The lanes that are at work on their own state. No pass starts until they submit or finish. */
  private readonly holding = new Set<Lane<Input, Output>>();
  private wake = (): void => {};
  private latestPass: Promise<void> = Promise.resolve();
  private isRunning = false;
  /** How many sequences took part in the latest pass. */
  private company = 1;

  constructor(
    private readonly timer: PassTimer,
    private readonly afterPass: () => void,
  ) {}

  get draftCosts(): PassCosts {
    return this.timer.costsAmong(this.company);
  }

  /**
   * Runs a lane's task between passes, except while it waits in `submit`. Rewinding or copying a state locks the
   * whole runtime, so beside running passes each such step would wait for one.
   */
  async betweenPasses<T>(lane: Lane<Input, Output>, task: () => Promise<T>): Promise<T> {
    this.holding.add(lane);
    try {
      await this.latestPass;
      return await task();
    } finally {
      this.letGo(lane);
    }
  }

  /** Evaluates the inputs in one or more of the next passes. Call it from a task of `betweenPasses`. */
  submit(lane: Lane<Input, Output>, inputs: readonly Input[], signal?: AbortSignal): Promise<Output[]> {
    return new Promise((resolve, reject) => {
      this.jobs.set(lane, { inputs, outputs: [], signal, resolve, reject });
      this.letGo(lane);
      if (!this.isRunning) this.idle = this.run();
    });
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    while (this.jobs.size > 0) {
      // Every generation that the last pass woke gets to submit its next tokens first.
      await new Promise((resolve) => setImmediate(resolve));
      for (const [lane, { signal }] of this.jobs) if (signal?.aborted) this.take(lane)?.reject(signal.reason);
      if (this.holding.size > 0) {
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
        continue;
      }
      if (this.jobs.size === 0) break;
      this.latestPass = this.pass();
      await this.latestPass;
      this.afterPass();
    }
    this.isRunning = false;
  }

  private async pass(): Promise<void> {
    const rows = this.lanes.map((lane) => {
      const job = this.jobs.get(lane);
      return { pending: job ? job.inputs.length - job.outputs.length : 0, canPad: lane.canPad };
    });
    const shares = planPass(rows, this.timer.tokenCost);
    const start = performance.now();
    const results = await Promise.all(this.lanes.map((lane, index) => this.evaluate(lane, shares[index])));
    noteEventLoopTurn();
    this.company = rows.filter(({ pending }) => pending > 0).length;
    const size = shares.reduce((sum, { tokens, padding }) => sum + tokens + padding, 0);
    if (results.every(Boolean)) this.timer.record(size, performance.now() - start);
    for (const [lane, { inputs, outputs }] of this.jobs) {
      if (outputs.length === inputs.length) this.take(lane)?.resolve(outputs);
    }
  }

  /** False if it failed, which ends this lane's job and no other. */
  private async evaluate(lane: Lane<Input, Output>, { tokens, padding }: Share): Promise<boolean> {
    if (tokens + padding === 0) return true;
    const job = tokens > 0 ? this.jobs.get(lane) : undefined;
    const inputs = job?.inputs.slice(job.outputs.length, job.outputs.length + tokens) ?? [];
    try {
      const outputs = await lane.evaluate(inputs, padding);
      job?.outputs.push(...outputs);
      return true;
    } catch (error) {
      if (job) this.take(lane)?.reject(error);
      return false;
    }
  }

  private take(lane: Lane<Input, Output>): Job<Input, Output> | undefined {
    const job = this.jobs.get(lane);
    this.jobs.delete(lane);
    this.holding.add(lane);
    return job;
  }

  private letGo(lane: Lane<Input, Output>): void {
    this.holding.delete(lane);
    if (this.holding.size === 0) this.wake();
  }
}
