import { expect, test } from "vitest";
import { byFunctions } from "../../src/eval/sample.ts";
import { runCommand } from "../support/run-command.ts";

test.each([
  [["missing.jsonl"], /^error: Cannot read missing\.jsonl/],
  [["examples/cases.jsonl", "--sample", "0"], /^error: The sample size must be a positive integer/],
  [["examples/cases.jsonl", "--max-tokens", "1.5"], /^error: maxTokens must be/],
  [["examples/cases.jsonl", "--min-accuracy", "90"], /It must be from 0 to 1/],
  [["examples/cases.jsonl", "--good-rating", "5"], /^error: --good-rating is for a store/],
])("surecall eval %j is refused before the model is loaded", async (args, message) => {
  const { code, stdout, stderr } = await runCommand("eval", ...args, "--model", "missing.gguf");
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(message);
});

test("cases with the same functions run one after another", () => {
  const cases = ["b", "a", "b", "a"].map((name, id) => ({ id, functions: [{ name, parameters: {} }] }));
  expect(byFunctions(cases).map(({ id }) => id)).toEqual([1, 3, 0, 2]);
});
