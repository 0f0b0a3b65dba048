import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { JsonSchemaConstraint } from "../../src/constrainer/json-schema-constraint.ts";
import { loadTokenizer } from "../support/vocabularies.ts";
import { tokensIn } from "./support.ts";

// Schemas written afresh after public bug reports against other engines. The labels are model-labelled.
const faults = readFileSync(new URL("reported-faults.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const { vocabulary, tokenize } = loadTokenizer("llama3");

it.each(faults)("$id", ({ schema, tests }) => {
  const constraint = new JsonSchemaConstraint(schema);
  for (const { valid, text } of tests) {
    const matcher = constraint.start(vocabulary);
    const isProduced = [...tokenize(text), vocabulary.endTokens[0]].every(
      (token) => matcher.mask()[token >>> 5] & (1 << (token & 31)) && matcher.accept(token),
    );
    expect(isProduced, text).toBe(valid);
  }
});

it("offers only the end tokens after a whole document", () => {
  const matcher = new JsonSchemaConstraint({ type: "object" }).start(vocabulary);
  for (const token of tokenize('{"a": 1}')) matcher.accept(token);
  expect(tokensIn(matcher.mask())).toEqual(vocabulary.endTokens.toSorted((left, right) => left - right));
});
