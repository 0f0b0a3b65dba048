import type { Usage } from "../engine/request-decoder.ts";
import type { FinishReason, Problem } from "../generator/results.ts";
import type { PluginChange, StepKind } from "./events.ts";
import type { RunRecord, TurnStatus } from "./run-record.ts";
import { type Approval, inputOf, type Step } from "./step.ts";

/** A tool call that waits for a person. */
export interface ApprovalRequest {
  readonly id: string;
  readonly turn: string;
  readonly tool: string;
  readonly arguments: Record<string, unknown>;
  /** The exact text, which keeps every digit of a 64-bit integer. */
  readonly argumentsJson: string;
  readonly reason: string;
}

/** A step of a turn, with the steps below it. */
export interface CallTree {
  readonly id: string;
  readonly kind: StepKind;
  /** The program's or the tool's name. For a generation, that of the program or plugin that asked. */
  readonly name: string;
  readonly status: TurnStatus;
  readonly input?: unknown;
  readonly output?: unknown;
  readonly error?: string | undefined;
  readonly rating?: unknown;
  /** For a generation. */
  readonly usage?: Usage | undefined;
  readonly finishReason?: FinishReason | undefined;
  readonly children: readonly CallTree[];
}

/** A snapshot of a turn. It does not change when the turn goes on. */
export interface Turn<Output = unknown> {
  readonly id: string;
  readonly status: TurnStatus;
  /** As the `turnStart` hooks left it. */
  readonly input: unknown;
  /** Undefined until the turn is done. */
  readonly output: Output | undefined;
  readonly error: string | undefined;
  /** Where it failed with a `ValueRejectedError`. The next turn can answer them. */
  readonly problems: readonly Problem[];
  readonly rating: unknown;
  /** What the plugins changed, inside delegates too, in the order that it happened. */
  readonly changes: readonly PluginChange[];
  readonly pending: readonly ApprovalRequest[];
  tree(): CallTree;
}

export function turnOf(record: RunRecord): Turn {
  const { id, status, steps } = record;
  const root = steps.get(id) as Step;
  const tree = treeOf(root, status);
  const problems = root.rejected?.problems ?? [];
  const { input, output, error, rating } = tree;
  const changes = [...record.changes.values()];
  const pending = record.pending.map((approval) => requestOf(id, approval));
  return { id, status, input, output, error, problems, rating, changes, pending, tree: () => tree };
}

export function requestOf(turn: string, { id, step, arguments: json, reason }: Approval): ApprovalRequest {
  return { id, turn, tool: step.name, arguments: JSON.parse(json), argumentsJson: json, reason };
}

function treeOf(step: Step, runStatus: TurnStatus): CallTree {
  const { id, kind, name, finished, rating, parent } = step;
  const unfinished = step.error !== undefined ? "failed" : runStatus === "done" ? "interrupted" : runStatus;
  const status = !parent ? runStatus : finished ? "done" : unfinished;
  return {
    id,
    kind,
    name,
    status,
    input: inputOf(step),
    output: finished?.output,
    ...(status === "failed" && { error: step.error }),
    ...(rating !== undefined && { rating }),
    ...(finished?.reply && { usage: finished.reply.usage, finishReason: finished.reply.finishReason }),
    children: step.children.map((child) => treeOf(child, runStatus)),
  };
}
