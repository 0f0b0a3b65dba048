import type { Call, FunctionDefinition, TracedToken, Problem as ValueProblem } from "../../../src/index.ts";

export interface ModelChoice {
  /** `owner/repo` on the hub, or the path of a folder on this server. */
  readonly source: string;
  readonly device: string;
  readonly dtype: string;
}

export interface Job {
  readonly model: ModelChoice;
  readonly functions: readonly FunctionDefinition[];
  readonly request: string;
  readonly temperature: number;
  readonly maxTokens: number;
}

export type Command = { type: "run"; job: Job } | { type: "stop" };

export type Report =
  | { type: "progress"; loaded: number; total: number }
  | { type: "loaded"; device: string; dtype: string }
  | { type: "token"; token: TracedToken }
  | { type: "done"; call: Call; seconds: number }
  | { type: "rejected"; problems: readonly ValueProblem[] }
  | { type: "stopped" }
  /** After a fatal failure, the worker is of no more use. */
  | { type: "failed"; failure: Failure; isFatal: boolean };

export interface Failure {
  readonly summary: string;
  /** What to try next. */
  readonly advice: string;
  /** The error itself. */
  readonly detail?: string | undefined;
  /** The paths of other models on this server. */
  readonly alternatives?: readonly string[];
}

export interface Problem {
  /** A warning does not keep the functions from running. */
  readonly severity: "error" | "warning";
  readonly message: string;
  /** Where it lies in the editor's text. */
  readonly offset: number;
  readonly length: number;
}

export interface Checked {
  readonly text: string;
  readonly problems: readonly Problem[];
}
