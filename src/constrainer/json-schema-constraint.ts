import { InvalidArgumentError } from "../core/errors.ts";
import { readSchema } from "../schema/read-schema.ts";
import { type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { END } from "./grammar.ts";
import { JsonGrammar, type JsonSchemaOptions, type UnenforcedSchemaKeyword } from "./json-grammar.ts";
import { Matcher } from "./matcher.ts";
import type { Vocabulary } from "./vocabulary.ts";

const OPTION_VALUES: Readonly<Record<keyof JsonSchemaOptions, readonly unknown[]>> = {
  keyOrder: ["any", "schema"],
  extraKeys: [true, false],
  whitespace: ["flexible", "spaced", "compact"],
  unsupported: ["throw", "validate"],
};

const grammars = new WeakMap<JsonSchemaConstraint, JsonGrammar>();

/**
 * JSON that validates against a schema. With no options, it follows the specification.
 * @example
 * await constrainer.generate("Her age: ", new JsonSchemaConstraint({ type: "integer", minimum: 0 }));
 */
export class JsonSchemaConstraint {
  /** What the mask leaves to a check of the finished text. Empty unless `unsupported` is `"validate"`. */
  readonly unenforced: readonly UnenforcedSchemaKeyword[];

  /** @throws InvalidSchemaError, UnsupportedSchemaError, UnsatisfiableSchemaError */
  constructor(schema: Schema, { keyOrder, extraKeys, whitespace, unsupported }: JsonSchemaOptions = {}) {
    const options = { keyOrder, extraKeys, whitespace, unsupported };
    for (const [name, value] of Object.entries(options)) {
      const allowed = OPTION_VALUES[name as keyof JsonSchemaOptions];
      if (value === undefined || allowed.includes(value)) continue;
      const choices = allowed.map((each) => JSON.stringify(each)).join(", ");
      throw new InvalidArgumentError(
        `The option ${name} must be one of ${choices}, not ${JSON.stringify(value)}`,
      );
    }
    const grammar = new JsonGrammar(readSchema(toJsonSchema(schema)), options);
    grammars.set(this, grammar);
    this.unenforced = grammar.unenforced;
  }

  /**
   * A matcher at the start of a new document.
   * @example
   * const matcher = new JsonSchemaConstraint({ type: "boolean" }).start(model.vocabulary);
   * const allowed = matcher.mask(); // one bit for each token
   */
  start(vocabulary: Vocabulary): Matcher {
    return new Matcher(grammarOf(this).begin(END), vocabulary);
  }
}

export function grammarOf(constraint: JsonSchemaConstraint): JsonGrammar {
  return grammars.get(constraint) as JsonGrammar;
}
