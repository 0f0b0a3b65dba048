import { grammarOf, JsonSchemaConstraint } from "../constrainer/json-schema-constraint.ts";
import { Matcher } from "../constrainer/matcher.ts";
import type { Vocabulary } from "../constrainer/vocabulary.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { type CallbackConstraint, CallbackCursor } from "../engine/decode/callback-cursor.ts";
import { TruncatedOutputError } from "../engine/errors.ts";
import { DECODE_RULES, type DecodeOptions } from "../engine/options.ts";
import { tokenizePrompt } from "../engine/prompt-tokens.ts";
import { RequestDecoder } from "../engine/request-decoder.ts";
import { constrained } from "../engine/script/script.ts";
import { textOf } from "../engine/tokenize.ts";
import { checkModel } from "../models/check-model.ts";
import type { Model } from "../models/model.ts";
import type { Prompt } from "../prompters/prompter.ts";
import { createValidator } from "../schema/validator.ts";
import { ValidationError } from "./errors.ts";

/** A `JsonSchemaConstraint`, an `EnumConstraint`, a `RegexConstraint` or a callback. */
export type Constraint = { start(vocabulary: Vocabulary): Matcher } | CallbackConstraint;

/**
 * Continues a prompt of your own under a constraint, with no functions and no prompter.
 * @example
 * const constrainer = new Constrainer(await loadModel("model.gguf"));
 */
export class Constrainer {
  constructor(readonly model: Model) {
    checkModel(model);
  }

  /**
   * The text that follows `prefix`. It meets the constraint at any budget that allows a result at all.
   * @example
   * const pin = await constrainer.generate("A PIN: ", new RegexConstraint("[0-9]{4}"));
   */
  async generate(prefix: Prompt, constraint: Constraint, options: DecodeOptions = {}): Promise<string> {
    checkOptions(options, DECODE_RULES);
    const { model } = this;
    const decoder = new RequestDecoder(model, options);
    const stage = { name: "reply", prompt: tokenizePrompt(model, prefix) } as const;

    if (typeof constraint === "function") {
      const start = new CallbackCursor(model.vocabulary, constraint);
      const { cursor } = await decoder.onModel(() => decoder.decode(start, stage));
      return cursor.text;
    }
    const matcher = typeof constraint?.start === "function" && constraint.start(model.vocabulary);
    if (!(matcher instanceof Matcher)) {
      throw new InvalidArgumentError(
        "A constraint is a JsonSchemaConstraint, an EnumConstraint, a RegexConstraint or a callback.",
      );
    }

    const part = constrained(matcher.state);
    const { cursor, bytes } = await decoder.onModel(() => decoder.write([part], { ...stage, heal: true }));
    const span = cursor.settled().find((each) => each.part === part);
    const text = textOf(bytes.slice(span?.start, span?.end));
    const problem = constraint instanceof JsonSchemaConstraint ? validate(constraint, text) : undefined;
    if (problem !== undefined) throw new ValidationError(text, problem, undefined, 1);
    if (decoder.cutBy) throw new TruncatedOutputError(decoder.cutBy, text);
    return text;
  }
}

const validators = new WeakMap<JsonSchemaConstraint, ReturnType<typeof createValidator>>();

function validate(constraint: JsonSchemaConstraint, json: string): string | undefined {
  const validator = validators.get(constraint) ?? createValidator(grammarOf(constraint).root);
  validators.set(constraint, validator);
  return validator(json);
}
