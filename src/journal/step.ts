import type { Message } from "../core/messages.ts";
import type { Usage } from "../engine/request-decoder.ts";
import type { Answered, Finished, Kept, Received, Rejected, Shown, ShownMore, Started } from "./events.ts";

/** A turn, callee, generation or tool call, with all that the log says of it. */
export interface Step extends Omit<Started, "type" | "step" | "parent"> {
  readonly id: string;
  readonly parent: Step | undefined;
  readonly children: Step[];
  readonly entries: Map<string, Kept>;
  received?: Received;
  shown?: Shown | ShownMore;
  finished?: Finished;
  rejected?: Rejected;
  error?: string;
  rating?: unknown;
  /** How many times the tool was started. */
  runs: number;
  /** The arguments that it last ran with. */
  ranWith?: string;
  /** What the tool needs before it runs next. It may have its answer already. */
  approval?: Approval | undefined;
}

/** A request that a person approve a tool call, and any answer. Users see it as an `ApprovalRequest`. */
export interface Approval {
  readonly id: string;
  readonly step: Step;
  readonly arguments: string;
  readonly reason: string;
  /** True if no plugin asked: a tool with side effects has started, and must not run twice unasked. */
  readonly isRepeat: boolean;
  answer?: Answered;
}

/** Whether a turn belongs to a conversation. A first turn does too: its `previous` is null. */
export function isInConversation(turn: Step): boolean {
  return turn.previous !== undefined;
}

/** Whether a step is, or lies within, a turn that a tool started. */
export function isDelegated({ kind, parent }: Step): boolean {
  return parent !== undefined && (kind === "turn" || isDelegated(parent));
}

/** A step and its descendants in pre-order. A step that is not entered is listed without its children. */
export function subtree(step: Step, shouldEnter: (step: Step) => boolean = () => true): Step[] {
  return [
    step,
    ...step.children.flatMap((child) => (shouldEnter(child) ? subtree(child, shouldEnter) : [child])),
  ];
}

/** What later turns are shown of a turn. Undefined unless it has finished, or ended on a rejected value. */
export function messagesOf({ finished, rejected }: Step): readonly Message[] | undefined {
  return finished ? (finished.messages ?? []) : rejected?.messages;
}

export function inputOf(step: Step): unknown {
  if (step.ranWith !== undefined) return JSON.parse(step.ranWith);
  return step.received ? step.received.input : step.input;
}

/** The tokens of every generation at or below a step. */
export function usageOf(step: Step): Usage {
  const usages = subtree(step).flatMap(({ finished }) => finished?.reply?.usage ?? []);
  const sum = (key: keyof Usage): number => usages.reduce((total, usage) => total + usage[key], 0);
  return {
    promptTokens: sum("promptTokens"),
    completionTokens: sum("completionTokens"),
    forcedTokens: sum("forcedTokens"),
  };
}
