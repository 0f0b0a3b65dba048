// Where a trained model is asked otherwise than any other, because it does well only what it was shown.

import type { JsonSchema } from "../../core/json-schema.ts";
import type { Input } from "../../core/messages.ts";
import type { Prompt } from "../../prompters/prompter.ts";
import type { CheckedSchema } from "../checked-schema.ts";
import { FunctionSet } from "../function-set.ts";
import { asMessages } from "../input.ts";

/** It has learnt when no call is due. To force one would be to make it up. */
export function mayDecline({ learnt }: FunctionSet, input: Input): boolean {
  return Boolean(learnt?.size) && asMessages(input).at(-1)?.role === "user";
}

/**
 * What `"auto"` means for it. One that was never shown what follows a result would make its call again. One that was
 * taught a schema has learnt neither to begin its call nor to do without.
 */
export function autoChoice(
  { compiler, learnt, schemas }: FunctionSet,
  input: Input,
): "auto" | "none" | "required" {
  const { stopsAtResults, hasSchema } = compiler.model.training ?? {};
  if (!learnt?.size || learnt.size < schemas.size) return "auto";
  if (stopsAtResults && asMessages(input).at(-1)?.role === "tool") return "none";
  return hasSchema ? "required" : "auto";
}

/**
 * The functions that it knows, but that are not on offer. Its prompt cannot tell it so, and masking their names
 * would turn its call into one of another function. So it may write them, and that is a problem.
 */
export function withheldFunctions({ compiler, schemas }: FunctionSet): [string, CheckedSchema][] {
  const withheld = (compiler.learnt?.all ?? []).filter(({ name }) => !schemas.has(name));
  return withheld.map((each) => [each.name, compiler.compileFunction(each).schema]);
}

/** What it answers with where nothing is asked for. One that was taught a schema alone would write junk as text. */
export function ownSchema({ compiler }: FunctionSet): JsonSchema | undefined {
  const { hasSchema, functions } = compiler.model.training ?? {};
  return hasSchema ? functions?.[0].parameters : undefined;
}

/** It learns a schema as the parameters of its one function. So an answer to that schema is begun as that call. */
export function learntAnswer(
  { compiler }: FunctionSet,
  output: CheckedSchema,
): ((input: Input) => Prompt) | undefined {
  const only = compiler.format.arguments ? undefined : compiler.learnt?.onlyWith(output.source.json);
  return (
    only && ((input) => new FunctionSet(compiler, [compiler.compileFunction(only)]).prompt(input, only.name))
  );
}
