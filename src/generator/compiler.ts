import { type Format, resolveFormat } from "../engine/script/format.ts";
import { checkModel } from "../models/check-model.ts";
import type { Model } from "../models/model.ts";
import { defaultPrompter } from "../prompters/default-prompter.ts";
import type { PromptContext, TextPrompter } from "../prompters/prompter.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { CheckedSchema, read } from "./checked-schema.ts";
import type { ReadFunction } from "./functions.ts";
import { LearntFunctions } from "./learnt.ts";
import type { GeneratorOptions } from "./options.ts";

export interface CompiledFunction extends ReadFunction {
  readonly schema: CheckedSchema;
  readonly isLearnt: boolean;
}

/** Shared between generators, because a prompter keeps the template that it has analysed. */
const defaultPrompters = new WeakMap<object, TextPrompter>();

/** Compiles schemas for one model, in the format that its prompter gives calls. */
export class Compiler {
  readonly prompter: TextPrompter;
  readonly context: PromptContext;
  readonly format: Format;
  /** A prompter without a format of its own shows how a call is spelt only through its prompts. */
  readonly hasOwnFormat: boolean;
  readonly learnt: LearntFunctions | undefined;
  private readonly keyOrder: "any" | "schema";

  constructor(
    readonly model: Model,
    { prompter, templateVariables, keyOrder = "any" }: GeneratorOptions,
  ) {
    checkModel(model);
    const key = model.chatTemplate ?? model;
    if (!defaultPrompters.has(key)) defaultPrompters.set(key, defaultPrompter(model));
    this.prompter = prompter ?? (defaultPrompters.get(key) as TextPrompter);
    const controlTokens = model.controlTokens ?? new Map();
    const isTrained = model.training !== undefined;
    this.context = { chatTemplate: model.chatTemplate, controlTokens, isTrained, templateVariables };
    const own =
      typeof this.prompter.format === "function" ? this.prompter.format(this.context) : this.prompter.format;
    this.format = resolveFormat(model, own);
    this.hasOwnFormat = own !== undefined;
    this.keyOrder = keyOrder;
    this.learnt = model.training && LearntFunctions.of(model.training);
  }

  compileFunction(read: ReadFunction, isLearnt = this.learnt?.has(read) ?? false): CompiledFunction {
    const style = { keyOrder: this.keyOrder, whitespace: this.format.whitespace };
    return { ...read, schema: new CheckedSchema(read.parameters, style), isLearnt };
  }

  /** A structured answer keeps its schema's order, so that a `reasoning` field can come first. */
  compileAnswer(schema: Schema): CheckedSchema {
    return new CheckedSchema(read(schema), { keyOrder: "schema", whitespace: this.format.whitespace });
  }
}
