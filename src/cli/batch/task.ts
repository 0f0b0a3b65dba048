import type { FunctionDefinition } from "../../generator/functions.ts";
import type { AnswerOptions } from "../../programs/batch/answer.ts";
import type { ModelFlags } from "../model-flags.ts";

/** All that a model is asked, apart from the rows. It is JSON, so it can be hashed and sent to workers. */
export interface Task extends Pick<ModelFlags, "prompter" | "keyOrder"> {
  readonly functions: readonly FunctionDefinition[];
  readonly options: Omit<AnswerOptions, "signal" | "onToken">;
}
