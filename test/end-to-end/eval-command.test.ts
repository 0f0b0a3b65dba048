import { expect, test } from "vitest";
import { runCommand } from "../support/run-command.ts";
import { GRANITE } from "../support/test-models.ts";

const evaluate = (...flags: string[]) =>
  runCommand("eval", "examples/cases.jsonl", "--model", GRANITE, "--threads", "1", ...flags);

test("surecall eval prints only JSON on stdout, and Granite calls when it should", async () => {
  const { code, stdout, stderr } = await evaluate("--json", "--failures", "--max-tokens", "48");
  expect(code, stderr).toBe(0);
  expect(stderr).toContain("4/4 cases");
  const { overall, categories, failures } = JSON.parse(stdout);
  expect(overall.validity).toMatchObject({ count: 4, total: 4 });
  expect(failures).toHaveLength(4 - overall.accuracy.count);
  expect(categories).toMatchObject([
    { category: "call", accuracy: { count: 2, total: 2 } },
    // Whether Granite calls on small talk is close to a tie.
    { category: "chat", accuracy: { count: overall.accuracy.count - 2, total: 2 } },
  ]);
});

test("surecall eval lists the failures of a sample above its table, and fails below --min-accuracy", async () => {
  const { code, stdout } = await evaluate(
    "--sample",
    "2",
    "--tool-choice",
    "required",
    "--prompter",
    "instruct",
    "--max-tokens",
    "48",
    "--failures",
    "--min-accuracy",
    "0.9",
  );
  expect(code).toBe(2);
  expect(stdout).toMatch(/: made \d call\(s\), expected 0\n.*^chat +1 +0\.0%.*^overall +2 /ms);
});
