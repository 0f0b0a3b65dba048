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
  private readonly keyOrder: "any" | "schema";
  private readonly learnt: LearntFunctions | undefined;

  constructor(
    readonly model: Model,
    { prompter, templateVariables, keyOrder = "any" }: GeneratorOptions,
  ) {
    checkModel(model);
    const key = model.chatTemplate ?? model;
    if (!defaultPrompters.has(key)) defaultPrompters.set(key, defaultPrompter(model));
    this.prompter = prompter ?? (defaultPrompters.get(key) as TextPrompter);
    const controlTokens = model.controlTokens ?? new Map();
    this.context = { chatTemplate: model.chatTemplate, controlTokens, templateVariables };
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

  /**
   * The functions that a trained model knows, but that are not on offer. Its prompt cannot tell it so, and masking
   * their names would turn its call into one of another function. So it may write them, and that is a problem.
   */
  compileWithheld(offered: ReadonlyMap<string, unknown>): CompiledFunction[] {
    return (this.learnt?.all ?? []).flatMap((each) =>
      offered.has(each.name) ? [] : this.compileFunction(each),
    );
  }

  /** A structured answer keeps its schema's order, so that a `reasoning` field can come first. */
  compileAnswer(schema: Schema): CheckedSchema {
    return new CheckedSchema(read(schema), { keyOrder: "schema", whitespace: this.format.whitespace });
  }
}
