import { InvalidArgumentError } from "../core/errors.ts";
import { type BareFunction, type ReadFunction, readFunctions } from "../generator/functions.ts";
import type { Infer } from "../schema/infer.ts";
import type { Schema } from "../schema/standard-schema.ts";

/** What `run` gets beside the model's arguments. None of it is shown to the model. */
export interface ToolScope<Context = unknown> {
  /** Whatever the host passed as `context`. */
  readonly context: Context;
  readonly signal: AbortSignal | undefined;
  /** The arguments as written, which keeps every digit of a 64-bit integer. */
  readonly argumentsJson: string;
}

/** A function with its schema. It can be given to a `Generator` as it is. */
export interface Tool<Args = unknown, Result = unknown, Context = unknown> extends BareFunction {
  /** Default: undeclared, which counts as `"changes"`. */
  readonly effects?: "reads" | "changes" | undefined;
  /**
   * In `args`, an integer that a `number` would round is a `bigint`. A string result is the message's content as
   * it is. Anything else becomes JSON.
   */
  run(args: Args, scope: ToolScope<Context>): Result;
}

/** The type of the arguments that a `parameters` schema describes. */
export type ToolArguments<Parameters> =
  unknown extends Infer<Parameters> ? Record<string, unknown> : Infer<Parameters>;

/**
 * Joins a function to its schema, from which the type of its arguments is inferred.
 * @example
 * const add = tool({
 *   name: "add",
 *   parameters: z.object({ a: z.number(), b: z.number() }),
 *   run: ({ a, b }) => a + b,
 * });
 */
export function tool<const Name extends string, const Parameters extends Schema, Result, Context = unknown>(
  definition: Tool<ToolArguments<Parameters>, Result, Context> & { name: Name; parameters: Parameters },
): Tool<ToolArguments<Parameters>, Result, Context> & {
  readonly name: Name;
  readonly parameters: Parameters;
};
export function tool<const Name extends string, Result, Context = unknown>(
  definition: Tool<Record<string, never>, Result, Context> & { name: Name; parameters?: undefined },
): Tool<Record<string, never>, Result, Context> & { readonly name: Name };
export function tool(definition: Tool): Tool {
  readTool(definition);
  return definition;
}

const alreadyRead = new WeakMap<Tool, ReadFunction>();

/** Checks a tool and reads its schema, once. A plain object of the right shape is a tool too. */
export function readTool(definition: Tool): ReadFunction {
  const known = alreadyRead.get(definition);
  if (known) return known;
  const [read] = readFunctions([definition]);
  const label = `Tool ${JSON.stringify(read.name)}`;
  if (typeof definition.run !== "function") throw new InvalidArgumentError(`${label} needs a run function.`);
  if (![undefined, "reads", "changes"].includes(definition.effects)) {
    throw new InvalidArgumentError(`${label} has unknown effects. Use "reads" or "changes".`);
  }
  alreadyRead.set(definition, read);
  return read;
}
