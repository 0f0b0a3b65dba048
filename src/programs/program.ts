import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions, ofType, type Rules } from "../core/option-rules.ts";
import { RESPOND_RULES } from "../generator/options.ts";
import type { Infer } from "../schema/infer.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { type Definition, definitions } from "./definition.ts";
import { inputParser } from "./input-parser.ts";
import type { Prompt } from "./prompt.ts";
import { runStandalone } from "./run/standalone.ts";
import { CALLEE_RULES, type CalleeOptions, type RunOptions } from "./run-options.ts";
import { mergeSettings } from "./settings.ts";
import type { Program, ProgramInput } from "./types.ts";

export interface ProgramOptions extends CalleeOptions {
  readonly description?: string | undefined;
  /** Checks the input and fills in its defaults. `delegate` needs it. */
  readonly input?: Schema | undefined;
}

export const PROGRAM_RULES: Rules<ProgramOptions> = {
  ...CALLEE_RULES,
  description: ofType("string"),
  input: RESPOND_RULES.output,
};

/**
 * A function that builds a prompt in ordinary code. To resume a run, its body is run again.
 * @example
 * const author = program("author", (p, quotation: string) => p.user(`Who said "${quotation}"?`).gen());
 * await author("Less is more.", { model });
 */
export function program<const S extends Schema, Output>(
  name: string,
  body: (p: Prompt, input: Infer<S>) => Output,
  options: ProgramOptions & { readonly input: S },
): Program<ProgramInput<S>, Awaited<Output>>;
export function program<Input, Output>(
  name: string,
  body: (p: Prompt, input: Input) => Output,
  options?: ProgramOptions,
): Program<Input, Awaited<Output>>;
export function program(name: string, body: Definition["body"], options: ProgramOptions = {}): Program {
  checkOptions(options, PROGRAM_RULES);
  return defineProgram(name, body, options);
}

/** What `program` and `ai` share: registers a definition, and returns the function that runs it. */
export function defineProgram(
  name: string,
  body: Definition["body"],
  options: ProgramOptions,
  { tools, instruction }: Pick<Definition, "tools" | "instruction"> = { tools: [], instruction: "" },
): Program<unknown> {
  if (typeof name !== "string" || name === "" || typeof body !== "function") {
    throw new InvalidArgumentError(
      "A program needs a name, which is a non-empty string, and a function as its body.",
    );
  }
  const { description, input, prompt: mode = "new" } = options;
  const definition = {
    name,
    mode,
    settings: mergeSettings(options),
    tools,
    instruction,
    parse: inputParser(name, input),
    body,
  };
  const call = (given?: unknown, callOptions: RunOptions = {}): Promise<unknown> =>
    runStandalone(definition, given, callOptions);
  definitions.set(call, definition);
  return Object.assign(Object.defineProperty(call, "name", { value: name }), { description, input });
}
