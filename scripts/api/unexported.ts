import { type Fact, nameOf } from "./facts.ts";

/** Users never name these, nor what only these use. Every other type in a public signature is exported. */
export const INTERNAL: Readonly<Record<string, string>> = {
  Bare: "a step in computing CallOf",
  CallTo: "a step in computing CallOf",
  FromLiteral: "a step in computing Infer",
  IsAny: "a step in computing Infer",
  Definitions: "short for readonly FunctionDefinition[], as the bound of a type parameter",
  JSON_TYPES: "the list that JsonType is read from",
  CALL_SETTINGS: "the list that ProviderCallSettings is read from",
  LayoutPrompter: "shared code of the built-in prompters; a user's own implements TextPrompter",
  ModelParts: "what a built-in runtime gives to its base class; a user's own implements Model",
  BatchingParts: "the ModelParts of a built-in runtime that batches",
};

/** The types without an export that the signature of an export uses directly. */
export function usedByExports(facts: readonly Fact[], unexported: readonly string[]): string[] {
  const words = new Set(
    facts.filter((fact) => !unexported.includes(nameOf(fact))).flatMap((fact) => fact.match(/\w+/g) ?? []),
  );
  return unexported.filter((name) => words.has(name));
}
