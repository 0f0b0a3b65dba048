import { type Holder, type PluginChange, RUN_LOG, type RunEvent, type Started } from "./events.ts";
import { isAlive } from "./holder.ts";
import type { Approval, Step } from "./step.ts";
import type { Store } from "./store.ts";

/** `"interrupted"`: the process that was running it is gone. */
export type TurnStatus = "running" | "waiting" | "interrupted" | "done" | "failed";

const REPEAT = "This call was started before and did not finish, so it may already have taken effect.";

/** The state of a run, built by applying its events in order. */
export class RunRecord {
  readonly steps = new Map<string, Step>();
  readonly approvals = new Map<string, Approval>();
  /** By step, hook and plugin: a hook that runs again after a crash replaces its change. */
  readonly changes = new Map<string, PluginChange>();
  length = 0;
  holder: Holder | undefined;
  private state: Exclude<TurnStatus, "interrupted"> = "running";
  private waitingFor: readonly string[] = [];

  constructor(readonly id: string) {}

  static async read(store: Store, id: string): Promise<RunRecord> {
    const record = new RunRecord(id);
    await record.catchUp(store);
    return record;
  }

  get status(): TurnStatus {
    return this.state === "running" && !(this.holder && isAlive(this.holder)) ? "interrupted" : this.state;
  }

  get pending(): Approval[] {
    const { status } = this;
    if (status === "done" || status === "failed") return [];
    const isAsked = ({ id }: Approval): boolean => status === "interrupted" || this.waitingFor.includes(id);
    return [...this.approvals.values()].filter(
      (approval) => !approval.answer && !approval.step.finished && isAsked(approval),
    );
  }

  async catchUp(store: Store): Promise<void> {
    for (const event of await store.read(RUN_LOG + this.id, this.length)) this.add(event as RunEvent);
  }

  /** An event of an unknown type is counted and skipped. */
  add(event: RunEvent): void {
    this.length++;
    switch (event.type) {
      case "claimed":
        this.claim(event.holder);
        break;
      case "waiting":
        this.state = "waiting";
        this.waitingFor = event.requests;
        break;
      case "answered": {
        const approval = this.approvals.get(event.request);
        if (approval) approval.answer = event;
        if (event.holder) this.claim(event.holder);
        break;
      }
      case "changed": {
        const { plugin, version, hook, change, step } = event;
        this.changes.set(`${step} ${hook} ${plugin}`, { plugin, version, hook, change, step });
        break;
      }
      case "started":
        this.start(event);
        break;
      default: {
        const step = this.steps.get(event.step);
        if (step) this.updateStep(step, event);
      }
    }
  }

  private claim(holder: Holder): void {
    this.holder = holder;
    this.state = "running";
  }

  private start({
    step: id,
    parent: parentId,
    kind,
    name,
    input,
    previous,
    conversation,
    prompt,
  }: Started): void {
    if (this.steps.has(id)) return;
    const parent = parentId === undefined ? undefined : this.steps.get(parentId);
    const known = { id, parent, kind, name, input, previous, conversation, prompt };
    const step: Step = { ...known, children: [], entries: new Map(), runs: 0 };
    this.steps.set(id, step);
    parent?.children.push(step);
  }

  private updateStep(step: Step, event: RunEvent): void {
    switch (event.type) {
      case "received":
        step.received = event;
        break;
      case "shown":
      case "shownMore":
        step.shown = event;
        break;
      case "kept":
        step.entries.set(event.key, event);
        break;
      case "rated":
        step.rating = event.rating;
        break;
      case "asked":
        this.requestApproval(step, event.arguments, event.reason, false);
        break;
      case "running":
        step.runs++;
        step.ranWith = event.arguments;
        step.approval = undefined;
        if (event.changes) this.requestApproval(step, event.arguments, REPEAT, true);
        break;
      case "finished":
        step.finished = event;
        delete step.error;
        delete step.rejected;
        if (!step.parent) this.state = "done";
        break;
      case "rejected":
        step.rejected = event;
        break;
      case "failed":
        step.error = event.error;
        if (!step.parent) this.state = "failed";
        break;
    }
  }

  /** The id counts the tool's runs, so an approval is good for one run only. */
  private requestApproval(step: Step, args: string, reason: string, isRepeat: boolean): void {
    step.approval = { id: `${step.id}/${step.runs}`, step, arguments: args, reason, isRepeat };
    this.approvals.set(step.approval.id, step.approval);
  }
}
