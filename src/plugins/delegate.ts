import { InvalidArgumentError } from "../core/errors.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { checkOptions, ofType } from "../core/option-rules.ts";
import type { Program, ProgramToolScope } from "../programs/types.ts";
import { toJsonSchema } from "../schema/standard-schema.ts";
import { whyRounded } from "../tools/long-integers.ts";
import { readTool, type Tool } from "../tools/tool.ts";

export interface DelegateOptions {
  /** The tool's name. Default: the program's. */
  readonly name?: string | undefined;
  /** Tells the model when to call it. Default: the program's description. */
  readonly description?: string | undefined;
  /**
   * Default: `"reads"`, since the program's own tools each pass the plugins. Say `"changes"` if its
   * body changes things by other means.
   */
  readonly effects?: Tool["effects"];
}

/**
 * Makes a program a tool. Inside a conversation it remembers what it was asked on the same branch.
 * @example
 * const poet = ai({ name: "poet", description: "Write a couplet.", input: z.object({ on: z.string() }) });
 * const host = ai({ tools: [delegate(poet, { description: "Writes poems." })] });
 */
export function delegate<Input, Output>(
  program: Program<Input, Output>,
  options: DelegateOptions = {},
): Tool<Record<string, unknown>, Promise<Output>> & { readonly program: Program<Input, Output> } {
  checkOptions(options, { name: ofType("string"), description: ofType("string"), effects: ofType("string") });
  if (program?.input === undefined) {
    throw new InvalidArgumentError(
      "delegate() needs a program with an `input` schema, which the model fills in.",
    );
  }
  // The tool gets plain JSON Schema, so defaults and transforms are applied once, by the program.
  const schema = toJsonSchema(program.input);
  const takesObject = typeof schema === "object" && schema.type === "object";
  const helper = program as Program<unknown, Output>;
  const made = {
    name: options.name ?? program.name,
    description: options.description ?? program.description,
    parameters: takesObject ? schema : wrapped(schema),
    effects: options.effects ?? "reads",
    program,
    async run(
      args: Record<string, unknown>,
      { converse, context, signal }: ProgramToolScope,
    ): Promise<Output> {
      // A turn's input is logged as JSON, and is read back from there.
      const refusal = whyRounded(args, "a program's input");
      if (refusal !== undefined) throw new InvalidArgumentError(refusal);
      const input = takesObject ? args : args.input;
      return converse ? converse(helper, input) : helper(input, { context, signal });
    },
  };
  readTool(made);
  return made;
}

/** Wraps a schema in an object, which a tool's arguments must be. The `$id` keeps its `$ref`s valid. */
function wrapped(schema: JsonSchema): JsonSchema {
  const hasReferences = typeof schema === "object" && JSON.stringify(schema).includes('"$ref"');
  const input = hasReferences ? { $id: "input", ...schema } : schema;
  return { type: "object", properties: { input }, required: ["input"] };
}
