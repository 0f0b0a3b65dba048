import type { Input } from "../core/messages.ts";
import { resumable } from "../core/work.ts";
import { type Format, resolveFormat } from "../engine/script/format.ts";
import type { Model } from "../models/model.ts";
import { defaultPrompter } from "../prompters/default-prompter.ts";
import type {
  FunctionDescription,
  Prompt,
  PromptContext,
  ReplyRequest,
  TextPrompter,
} from "../prompters/prompter.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { CheckedSchema, read } from "./checked-schema.ts";
import { NoFunctionsError, UnknownFunctionError } from "./errors.ts";
import { describeFunction, type ReadFunction } from "./functions.ts";
import type { GeneratorOptions } from "./options.ts";

/** Shared between generators, because a prompter keeps the template that it has analysed. */
const defaultPrompters = new WeakMap<object, TextPrompter>();

const preparedAnswers = new WeakMap<object, CheckedSchema>();

/** A set of functions, compiled for one model: their prompt, their format and their masks. */
export class FunctionSet {
  readonly format: Format;
  /** A prompter without a format of its own shows how a call is spelt only through its prompts. */
  readonly hasOwnFormat: boolean;
  readonly schemas: ReadonlyMap<string, CheckedSchema>;
  readonly descriptions: readonly FunctionDescription[];
  private readonly prompter: TextPrompter;
  private readonly traits: PromptContext;

  /** @param compiled Schemas that need not be compiled again, by their functions' names. */
  constructor(
    private readonly functions: readonly ReadFunction[],
    private readonly model: Model,
    private readonly options: GeneratorOptions,
    compiled?: ReadonlyMap<string, CheckedSchema>,
  ) {
    const key = model.chatTemplate ?? model;
    if (!defaultPrompters.has(key)) defaultPrompters.set(key, defaultPrompter(model));
    this.prompter = options.prompter ?? (defaultPrompters.get(key) as TextPrompter);
    this.traits = {
      chatTemplate: model.chatTemplate,
      controlTokens: model.controlTokens ?? new Map(),
      templateVariables: options.templateVariables,
    };

    const { prompter } = this;
    const own = typeof prompter.format === "function" ? prompter.format(this.traits) : prompter.format;
    this.format = resolveFormat(model, own);
    this.hasOwnFormat = own !== undefined;

    const style = { keyOrder: options.keyOrder ?? "any", whitespace: this.format.whitespace };
    this.schemas = new Map(
      functions.map(({ name, parameters }) => [
        name,
        compiled?.get(name) ?? resumable(parameters, () => new CheckedSchema(parameters, style)),
      ]),
    );
    this.descriptions = functions.map(describeFunction);
  }

  /** The set of just these functions. */
  only(names: readonly string[], schemas = this.schemas): FunctionSet {
    const kept = new Set(names);
    const functions = this.functions.filter(({ name }) => kept.has(name));
    return new FunctionSet(functions, this.model, this.options, schemas);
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

  /** A structured answer keeps its schema's order, so that a `reasoning` field can come first. */
  answer(schema: Schema): CheckedSchema {
    const prepared = typeof schema === "object" ? preparedAnswers.get(schema) : undefined;
    const style = { keyOrder: "schema", whitespace: this.format.whitespace } as const;
    return (
      prepared ??
      new CheckedSchema(
        resumable("read", () => read(schema)),
        style,
      )
    );
  }

  /** Compiles an answer's schema ahead of the reply. The object must not change, or go to another model. */
  prepareAnswer(schema: Schema): void {
    if (typeof schema === "object")
      preparedAnswers.set(
        schema,
        resumable(schema, () => this.answer(schema)),
      );
  }

  /** Without the template's variables, which can hold a user's text. */
  barePrompt(input: Input, reply?: ReplyRequest): Prompt {
    const context = { ...this.traits, templateVariables: undefined, reply };
    return this.prompter.prompt(input, this.descriptions, undefined, context);
  }

  prompt(input: Input, functionToCall?: string, reply?: ReplyRequest): Prompt {
    return this.prompter.prompt(input, this.descriptions, functionToCall, { ...this.traits, reply });
  }
}
