import { stringifyExactJson } from "../core/exact-json.ts";
import { checkOptions, isObject, LIST, NAME, type Rules } from "../core/option-rules.ts";
import { read } from "../generator/checked-schema.ts";
import { RESPOND_RULES } from "../generator/options.ts";
import type { InferInput } from "../schema/infer.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { checkTools } from "../tools/resolve-call.ts";
import type { Tool } from "../tools/tool.ts";
import { definitionOf } from "./definition.ts";
import type { Answer } from "./generation-options.ts";
import { defineProgram, PROGRAM_RULES, type ProgramOptions } from "./program.ts";
import type { Prompt } from "./prompt.ts";
import { asText } from "./text/messages.ts";
import type { Program, ProgramInput } from "./types.ts";

export interface AiOptions<
  Input extends Schema | undefined = Schema | undefined,
  Output extends Schema | undefined = Schema | undefined,
> extends ProgramOptions {
  /** Default: `"ai"`. It names the function in the log, and as a delegate. */
  readonly name?: string | undefined;
  /** What the function does. It is the model's instruction. */
  readonly description?: string | undefined;
  /** Default: any value. A string is shown to the model as it is, and anything else as JSON. */
  readonly input?: Input;
  /** The mask enforces it. Default: text. */
  readonly output?: Output;
  /** Shown as earlier exchanges, so each adds its tokens to every prompt. */
  readonly examples?:
    | readonly NoInfer<{
        readonly input: Input extends Schema ? InferInput<Input> : unknown;
        readonly output: Output extends Schema ? InferInput<Output> : string;
      }>[]
    | undefined;
  readonly tools?: readonly Tool[] | undefined;
  /** Reason before answering: for this many tokens, or for half of the budget if `true`. Default: false. */
  readonly thinkThrough?: boolean | number | undefined;
  /** How often a reply may make the same call. One more cuts it, and each call then runs once. Default: 2. */
  readonly maxIdenticalCalls?: number | undefined;
}

const AI_RULES: Rules<AiOptions> = {
  ...PROGRAM_RULES,
  name: NAME,
  output: RESPOND_RULES.output,
  examples: [
    "an array of { input, output }",
    (value) => Array.isArray(value) && value.every((each) => isObject(each) && "output" in each),
  ],
  tools: LIST,
  thinkThrough: RESPOND_RULES.think,
  maxIdenticalCalls: RESPOND_RULES.maxIdenticalCalls,
};

const THINK_THROUGH = "Think it through before you answer. If steps are given above, follow them in order.";

/**
 * A typed function whose body is the model.
 * @example
 * const synonyms = ai({ description: "Give synonyms.", output: z.array(z.string()).max(3), model });
 * const words = await synonyms("quick"); // string[]
 */
export function ai<
  const Input extends Schema | undefined = undefined,
  const Output extends Schema | undefined = undefined,
>(
  options: AiOptions<Input, Output>,
): Program<Input extends Schema ? ProgramInput<Input> : unknown, Answer<Output>>;
export function ai(options: AiOptions): Program<unknown> {
  checkOptions(options, AI_RULES);
  const { name = "ai", description, output, examples = [], tools = [], thinkThrough: think } = options;
  checkTools(tools);
  if (output !== undefined) read(output);
  const instruction = [description, think && THINK_THROUGH].filter(Boolean).join("\n\n");
  const show = output === undefined ? asText : stringifyExactJson;

  async function body(p: Prompt, input: unknown): Promise<unknown> {
    // A resumed or shared prompt may hold the instruction and the examples already.
    const isInstructed = p.messages.some(({ role, content }) => role === "system" && content === instruction);
    if (instruction && !isInstructed) p.system(instruction);
    for (const example of isInstructed ? [] : examples) {
      p.example(asText(await parse(example.input)), show(example.output));
    }
    return p
      .user(asText(input))
      .answer({ tools, output, think, maxIdenticalCalls: options.maxIdenticalCalls });
  }

  const program = defineProgram(name, body, options, { tools, instruction });
  const { parse } = definitionOf(program);
  return program;
}
