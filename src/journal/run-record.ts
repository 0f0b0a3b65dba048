import type {
  Answered,
  Change,
  Finished,
  Holder,
  Kept,
  Received,
  RunEvent,
  Shown,
  Started,
} from "./events.ts";
import { RUN_LOG } from "./events.ts";
import { isAlive } from "./holder.ts";
import type { Store } from "./store.ts";

/** `"interrupted"`: the process that was carrying it out is gone. */
export type Status = "running" | "waiting" | "interrupted" | "done" | "failed";

/** All that the log says of one step. */
export interface Step extends Omit<Started, "type" | "step" | "parent"> {
  readonly id: string;
  readonly parent: Step | undefined;
  readonly children: Step[];
  readonly entries: Map<string, Kept>;
  received?: Received;
  shown?: Shown;
  finished?: Finished;
  error?: string;
  rating?: unknown;
  /** How often the tool was set running. */
  runs: number;
  /** The arguments that it last ran with. */
  ranWith?: string;
  /** What a person must answer, or has answered, before the tool's next run. */
  question?: Question | undefined;
}

export interface Question {
  readonly id: string;
  readonly step: Step;
  readonly arguments: string;
  readonly reason: string;
  /** Whether it stands only because a changing tool has started and not finished. */
  readonly isRepeat: boolean;
  answer?: Answered;
}

const REPEAT = "This call was started before and did not finish, so it may already have taken effect.";

/** The state of a run, folded from its events. */
export class RunRecord {
  readonly steps = new Map<string, Step>();
  readonly questions = new Map<string, Question>();
  /** By step, hook and plugin: a hook that runs again after a crash replaces its change. */
  readonly changes = new Map<string, Change>();
  length = 0;
  holder: Holder | undefined;
  #state: Exclude<Status, "interrupted"> = "running";
  #awaited: readonly string[] = [];

  constructor(readonly id: string) {}

  static async read(store: Store, id: string): Promise<RunRecord> {
    const record = new RunRecord(id);
    await record.catchUp(store);
    return record;
  }

  get status(): Status {
    return this.#state === "running" && !(this.holder && isAlive(this.holder)) ? "interrupted" : this.#state;
  }

  get pending(): Question[] {
    const { status } = this;
    if (status === "done" || status === "failed") return [];
    const isAsked = ({ id }: Question): boolean => status === "interrupted" || this.#awaited.includes(id);
    return [...this.questions.values()].filter(
      (question) => !question.answer && !question.step.finished && isAsked(question),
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
        this.#claim(event.holder);
        break;
      case "waiting":
        this.#state = "waiting";
        this.#awaited = event.requests;
        break;
      case "answered": {
        const question = this.questions.get(event.request);
        if (question) question.answer = event;
        if (event.holder) this.#claim(event.holder);
        break;
      }
      case "changed": {
        const { plugin, version, hook, change, step } = event;
        this.changes.set(`${step} ${hook} ${plugin}`, { plugin, version, hook, change, step });
        break;
      }
      case "started":
        this.#start(event);
        break;
      default: {
        const step = this.steps.get(event.step);
        if (step) this.#advance(step, event);
      }
    }
  }

  #claim(holder: Holder): void {
    this.holder = holder;
    this.#state = "running";
  }

  #start({ step: id, parent: parentId, kind, name, input, previous, conversation, prompt }: Started): void {
    if (this.steps.has(id)) return;
    const parent = parentId === undefined ? undefined : this.steps.get(parentId);
    const known = { id, parent, kind, name, input, previous, conversation, prompt };
    const step: Step = { ...known, children: [], entries: new Map(), runs: 0 };
    this.steps.set(id, step);
    parent?.children.push(step);
  }

  #advance(step: Step, event: RunEvent): void {
    switch (event.type) {
      case "received":
        step.received = event;
        break;
      case "shown":
        step.shown = event;
        break;
      case "kept":
        step.entries.set(event.key, event);
        break;
      case "rated":
        step.rating = event.rating;
        break;
      case "asked":
        this.#ask(step, event.arguments, event.reason, false);
        break;
      case "running":
        step.runs++;
        step.ranWith = event.arguments;
        step.question = undefined;
        if (event.changes) this.#ask(step, event.arguments, REPEAT, true);
        break;
      case "finished":
        step.finished = event;
        delete step.error;
        if (!step.parent) this.#state = "done";
        break;
      case "failed":
        step.error = event.error;
        if (!step.parent) this.#state = "failed";
        break;
    }
  }

  /** The id counts the tool's runs, so an approval is good for one run only. */
  #ask(step: Step, args: string, reason: string, isRepeat: boolean): void {
    step.question = { id: `${step.id}/${step.runs}`, step, arguments: args, reason, isRepeat };
    this.questions.set(step.question.id, step.question);
  }
}

/** A step and all below it, each before its children. */
export function descend(step: Step, into: (step: Step) => boolean = () => true): Step[] {
  return [step, ...step.children.flatMap((child) => (into(child) ? descend(child, into) : [child]))];
}
