import type { JsonSchema } from "../../src/core/json-schema.ts";
import { Generator } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const model = scriptedModel([]);

/** The ways in which a caller hands over a schema. Counting tokens compiles it and writes the prompt, but runs no model. */
export const PUBLIC_USES = {
  parameters: (parameters: JsonSchema): number =>
    new Generator([{ name: "call", parameters }], model).countTokens("Hello"),
  output: (output: JsonSchema): number => new Generator([], model).countTokens("Hello", { output }),
};
