import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { makeCall } from "../../src/cli/call.ts";
import { type EvalFlags, runEval } from "../../src/cli/eval/run-eval.ts";
import { TRAINED_FILE } from "../../src/models/trained/trained-folder.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { FUNCTIONS, light } from "../eval/examples/support.ts";
import { jsonLines } from "../support/batch-runs.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

beforeEach(() => {
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
});
afterEach(() => {
  vi.restoreAllMocks();
});

const schema = { type: "object", properties: { grade: { enum: ["A", "A-", "B"] } }, required: ["grade"] };
const grading = (...grades: string[]) =>
  scriptedModel(grades.map((grade) => ({ name: "answer", arguments: { grade } })));

function gradedFiles() {
  const folder = temporaryFolder({
    "rows.csv": "text,grade\none,A\ntwo,A\nthree,B\n",
    "schema.json": JSON.stringify(schema),
    "w.gguf": "",
  });
  return {
    folder,
    rows: join(folder, "rows.csv"),
    flags: { schema: join(folder, "schema.json"), prompt: "{text}" },
  };
}

it("asks for a schema's answer as `call` does, tells close labels apart, and holds a least accuracy", async () => {
  const { rows, flags } = gradedFiles();
  const given = { ...flags, model: "m", system: "Grade." };
  const [model, called] = [grading("A-", "A-", "B"), grading("A")];
  const { report, shortfall } = await runEval(rows, { ...given, minAccuracy: 0.5 }, async () => model);
  await makeCall("one", given, async () => called);
  expect(model.prompts[0]).toBe(called.prompts[0]);
  expect(report).toContain('  2  grade: "A" → "A-"');
  expect(shortfall).toBe("1 of 3 cases are right (33.3%), and --min-accuracy asks for 50.0%.");
  const met = await runEval(rows, { ...given, minAccuracy: 1 }, async () => grading("A", "A", "B"));
  expect(met.shortfall).toBeUndefined();
});

it.each(["model", "baseline"])("gives both models what the %s was trained with", async (flag) => {
  const { folder, rows } = gradedFiles();
  const trained = { format: 1, weights: "w.gguf", adapter: "w.gguf", base: "b", functions: [], schema };
  writeFileSync(
    join(folder, TRAINED_FILE),
    JSON.stringify({ ...trained, system: "Grade.", prompt: "Essay {text}" }),
  );
  const models = [grading("A", "A", "A"), grading("B", "B", "B")];
  const loaded: Partial<EvalFlags>[] = [];
  const flags = { model: "m", baseline: "b", lora: "l", [flag]: folder };
  const { report } = await runEval(rows, flags, async (each) => models[loaded.push(each) - 1]);
  expect(loaded.map(({ model, lora }) => [model, lora])).toEqual([
    [flags.model, "l"],
    [flags.baseline, undefined],
  ]);
  expect(models[0].prompts).toEqual(models[1].prompts);
  expect(models[1].prompts[0]).toMatch(/Grade\..*Essay one/s);
  expect(report).toMatch(
    /2 won, 1 lost, \+33\.3 ± .* within chance\.\n {2}lost row 4: .*\n {2}won {2}row 2: /,
  );
});

it("tells questions from refusals, and counts the confusions", async () => {
  const cases = [
    [{ calls: [], expects: "ask" }, "Which room?"],
    [{ calls: [], expects: "ask" }, "I cannot do that."],
    [{ calls: [], expects: "decline" }, "Which room?"],
    [{ calls: [] }, "Which room?"],
    [{ calls: [] }, light("hall")],
    [{ calls: [light("hall", 5)] }, light("kitchen")],
    [{ calls: [light("hall", 5)] }, light("hall")],
    [{ calls: [light("hall", 5)] }, light("hall", 500)],
  ] as const;
  const folder = temporaryFolder({
    cases: jsonLines(
      cases.map(([example]) => ({ id: "same", input: "hall or kitchen, 5 or 500", ...example })),
    ),
    functions: JSON.stringify(FUNCTIONS),
  });
  const flags = { model: "m", functions: join(folder, "functions"), json: true };
  const { report } = await runEval(join(folder, "cases"), flags, async () =>
    scriptedModel(cases.map(([, reply]) => reply)),
  );
  const { overall, confusions } = JSON.parse(report);
  expect(overall).toMatchObject({ accuracy: { count: 2 }, outcomes: { called: 3, asked: 3, declined: 2 } });
  expect(confusions.map(Object.values)).toEqual([
    ["light.level", "a value", "nothing", 2],
    ["function", "a question", "a refusal", 1],
    ["function", "a refusal", "a question", 1],
    ["function", "no call", "light", 1],
    ["light.room", '"hall"', '"kitchen"', 1],
    ["light.level", "a value", "a forbidden value", 1],
  ]);
});
