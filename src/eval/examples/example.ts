import type { JsonSchema } from "../../core/json-schema.ts";
import type { FunctionDefinition } from "../../generator/functions.ts";
import type { EvalCase } from "../eval-case.ts";

export interface ExampleCall {
  readonly name: string;
  readonly argumentsJson: string;
}

/** A case with the one reply to teach. Its `id` names its row, as in "line 3", unless the file gives one. */
export interface Example extends EvalCase {
  /** Of an eval set's answers, the first accepted value of each argument. A quoted number or date is its value. */
  readonly calls: readonly ExampleCall[];
  /** The assistant's text, where the example gives one. */
  readonly reply?: string | undefined;
  /** Equal for the examples of one conversation. */
  readonly group: string;
}

/** What is said once for all examples of a file. */
export interface ExampleTask {
  readonly functions?: readonly FunctionDefinition[] | undefined;
  /** In place of functions. Each example is then one call of `asFunction(schema).definition`. */
  readonly schema?: JsonSchema | undefined;
  /** For each example that does not start with a system message of its own. */
  readonly system?: string | undefined;
  /** A row's request, with `{column}` in it. */
  readonly prompt?: string | undefined;
}
