import type { Input } from "../core/messages.ts";
import type { Model } from "../models/model.ts";
import { defaultPrompter } from "../prompters/default-prompter.ts";
import { GENERIC_FORMAT } from "../prompters/formats/generic.ts";
import { GENERIC_THINKING, thinkClose } from "../prompters/formats/thinking.ts";
import type {
  FunctionDescription,
  ModelTraits,
  Prompt,
  ReplyRequest,
  TextPrompter,
} from "../prompters/prompter.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { CheckedSchema, read } from "./checked-schema.ts";
import { NoFunctionsError, UnknownFunctionError } from "./errors.ts";
import type { ReadFunction } from "./functions.ts";
import type { GeneratorOptions } from "./options.ts";
import { resolve } from "./prompt-tokens.ts";
import type { Markup } from "./script.ts";

/** A call format in one model's tokens. */
export interface Format {
  readonly open: Markup;
  readonly beforeArguments: Markup;
  readonly close: Markup;
  readonly separator: Markup;
  readonly end: Markup;
  /** Empty where the prompter opens the reasoning itself. */
  readonly thinkOpen: Markup;
  readonly thinkClose: Markup;
}

/** Shared between generators, because a prompter keeps the template that it has compiled. */
const defaultPrompters = new WeakMap<Model, TextPrompter>();

/** The functions as they are put to one model: their prompt, their format and their masks. */
export class Offer {
  readonly format: Format;
  readonly schemas: ReadonlyMap<string, CheckedSchema>;
  private readonly prompter: TextPrompter;
  private readonly traits: ModelTraits;
  private readonly descriptions: readonly FunctionDescription[];
  private readonly whitespace: "spaced" | "compact";

  constructor(functions: readonly ReadFunction[], model: Model, options: GeneratorOptions) {
    if (!defaultPrompters.has(model)) defaultPrompters.set(model, defaultPrompter(model));
    this.prompter = options.prompter ?? (defaultPrompters.get(model) as TextPrompter);
    this.traits = { chatTemplate: model.chatTemplate, controlTokens: model.controlTokens ?? new Map() };

    const { prompter } = this;
    const own = typeof prompter.format === "function" ? prompter.format(this.traits) : prompter.format;
    const format = own ?? GENERIC_FORMAT;
    const inTokens = (prompt: Prompt = ""): Markup => resolve(model, prompt);
    const opensReasoning = inTokens(own?.thinkClose).length > 0;
    this.format = {
      open: inTokens(format.open),
      beforeArguments: inTokens(format.beforeArguments),
      close: inTokens(format.close),
      separator: inTokens(format.separator),
      end: inTokens(format.end),
      thinkOpen: inTokens(opensReasoning ? "" : GENERIC_THINKING.open + GENERIC_THINKING.afterOpen),
      thinkClose: inTokens(opensReasoning ? format.thinkClose : thinkClose(GENERIC_THINKING)),
    };
    this.whitespace = format.whitespace ?? "spaced";

    const style = { keyOrder: options.keyOrder ?? "any", whitespace: this.whitespace };
    this.schemas = new Map(
      functions.map(({ name, parameters }) => [name, new CheckedSchema(parameters, style)]),
    );
    this.descriptions = functions.map((each) => ({ ...each, parameters: each.parameters.json }));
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
    return new CheckedSchema(read(schema), { keyOrder: "schema", whitespace: this.whitespace });
  }

  prompt(input: Input, functionToCall?: string, reply?: ReplyRequest): Prompt {
    return this.prompter.prompt(input, this.descriptions, functionToCall, { ...this.traits, reply });
  }
}
