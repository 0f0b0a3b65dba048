import type { Input } from "../core/messages.ts";
import type { Format } from "../engine/script/format.ts";
import type { Model } from "../models/model.ts";
import type { FunctionDescription, Prompt, ReplyRequest } from "../prompters/prompter.ts";
import type { CheckedSchema } from "./checked-schema.ts";
import { type CompiledFunction, Compiler } from "./compiler.ts";
import { NoFunctionsError, UnknownFunctionError } from "./errors.ts";
import { describeFunction, type FunctionDefinition, readFunctions } from "./functions.ts";
import type { GeneratorOptions } from "./options.ts";

/** A set of functions, compiled for one model: their prompt, their format and their masks. */
export class FunctionSet {
  readonly format: Format;
  readonly schemas: ReadonlyMap<string, CheckedSchema>;
  readonly descriptions: readonly FunctionDescription[];
  /** For a trained model: the names of those that it was trained on, as they are now. */
  readonly learnt: ReadonlySet<string> | undefined;

  constructor(
    readonly compiler: Compiler,
    readonly functions: readonly CompiledFunction[],
  ) {
    this.format = compiler.format;
    this.schemas = new Map(functions.map(({ name, schema }) => [name, schema]));
    this.descriptions = functions.map(describeFunction);
    this.learnt =
      compiler.model.training && new Set(functions.flatMap(({ name, isLearnt }) => (isLearnt ? name : [])));
  }

  static of(
    definitions: readonly FunctionDefinition[],
    model: Model,
    options: GeneratorOptions,
  ): FunctionSet {
    const compiler = new Compiler(model, options);
    const functions = readFunctions(definitions).map((each) => compiler.compileFunction(each));
    return new FunctionSet(compiler, functions);
  }

  /** The set of just these functions. */
  only(names: readonly string[]): FunctionSet {
    const kept = new Set(names);
    const functions = this.functions.filter(({ name }) => kept.has(name));
    return new FunctionSet(this.compiler, functions);
  }

  /** The names that a required call can have. */
  names(): string[] {
    if (this.schemas.size === 0) throw new NoFunctionsError();
    return [...this.schemas.keys()];
  }

  parameters(name: string): CheckedSchema {
    const schema = this.schemas.get(name);
    if (!schema) throw new UnknownFunctionError(name, [...this.schemas.keys()]);
    return schema;
  }

  /** Without the template's variables, which can hold a user's text. */
  barePrompt(input: Input, reply?: ReplyRequest): Prompt {
    const { prompter, context } = this.compiler;
    const bare = { ...context, templateVariables: undefined, reply, learnt: this.learnt };
    return prompter.prompt(input, this.descriptions, undefined, bare);
  }

  prompt(input: Input, functionToCall?: string, reply?: ReplyRequest): Prompt {
    const { prompter, context } = this.compiler;
    return prompter.prompt(input, this.descriptions, functionToCall, {
      ...context,
      reply,
      learnt: this.learnt,
    });
  }
}
