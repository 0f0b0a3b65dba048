import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { formatComparison } from "../../bench/accuracy/comparison.ts";
import { parseCalls } from "../../bench/accuracy/parse-calls.ts";
import { ResultLog } from "../../bench/accuracy/result-log.ts";
import { surecallRunner } from "../../bench/accuracy/surecall.ts";
import { unconstrainedRunner } from "../../bench/accuracy/unconstrained.ts";
import { pairedLead } from "../../src/eval/compare.ts";
import type { EvalCase } from "../../src/eval/eval-case.ts";
import { runCases } from "../../src/eval/run-cases.ts";
import { CUES } from "../generator/fixtures.ts";
import { scriptedModel } from "../support/fake-models.ts";

const CALL = '{"name": "f", "arguments": {"n": 1}}';
const PARSED = { name: "f", argumentsJson: '{"n":1}' };
const LIMITS = { maxTokens: 50, maxProse: 8 };
const CASE: EvalCase = {
  id: "one",
  category: "simple",
  messages: [{ role: "user", content: "Go." }],
  functions: [{ name: "f", parameters: { type: "object", properties: { n: { type: "integer" } } } }],
  answers: [{ f: { n: [1] } }],
};

test.each([
  [`<tool_call>${CALL}</tool_call>`, 1],
  [`<tool_call>\n${CALL}\n</tool_call>\n<tool_call>${CALL}`, 2],
  [`Sure:\n\`\`\`json\n${CALL}\n\`\`\``, 1],
  [`<tool_call>${CALL.slice(0, -1)}</tool_call>`, 1],
  [`[TOOL_CALLS][${CALL}, ${CALL}]`, 2],
  ['[TOOL_CALLS]f[ARGS]{"n": 1}', 1],
  ['{"name": "f", "parameters": {"n": 1}}', 1],
  ['{"name": "f", "arguments": "{\\"n\\":1}"}', 1],
  ['Her record is {"name": "Ana"}.', 0],
])("the peer's parser reads %j", (text, count) => {
  expect(parseCalls(text)).toEqual({ calls: Array(count).fill(PARSED) });
});

test("a call that is cut off is malformed", () => {
  expect(parseCalls('<tool_call>{"name": "f", "arguments": {"n": ').malformed).toBeDefined();
});

test("the unconstrained runner gets our prompt, and nothing corrects it", async () => {
  const model = scriptedModel("gemma3", CUES.gemma3, `<tool_call>${CALL.replace("1", '"1"')}</tool_call>`);
  const [free] = await runCases([CASE], unconstrainedRunner(model, LIMITS));
  const [prompt] = model.passes.splice(0);
  const [ours] = await runCases([CASE], surecallRunner(model, LIMITS));
  expect(model.passes[0]).toEqual(prompt);
  expect(free.invalid).toMatch(/^f: /);
  expect(ours).toMatchObject({ invalid: undefined, calls: [{ name: "f" }] });
});

test.each([surecallRunner, unconstrainedRunner])("%o gives up on long prose only", async (start) => {
  const callsAfter = async (prose: string) => {
    const model = scriptedModel("gemma3", CUES.gemma3, `${prose}<tool_call>${CALL}</tool_call>`);
    return (await start(model, LIMITS)(CASE)).calls.length;
  };
  expect([await callsAfter("On it. "), await callsAfter("On it. ".repeat(4))]).toEqual([1, 0]);
});

test("a lead counts only the cases that differ", () => {
  const results = (marks: string) => [...marks].map((mark) => ({ wrong: mark === "+" ? undefined : "no" }));
  const lead = pairedLead(results("++++-+----"), results("+----++---"));
  expect(lead).toEqual({ won: 3, lost: 1, points: 20, margin: expect.closeTo(37.19, 2) });
});

test("kept results come back in another run, and make the same table", async () => {
  const folder = mkdtempSync(join(tmpdir(), "surecall-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [right] = await runCases([CASE], async () => ({ calls: [PARSED] }));
  const silent = await runCases([CASE], async () => ({ calls: [] }));
  new ResultLog("surecall", folder).add(right);

  const kept = new ResultLog("surecall", folder).resultsOf([CASE]);
  const table = formatComparison(
    new Map([
      ["surecall", kept],
      ["unconstrained", silent],
    ]),
  );
  expect(table).toContain("| simple | 1 | 1 | 0 |");
  expect(table).toContain("Lead over unconstrained: 100.0");
  expect(new ResultLog("unconstrained", folder).has(CASE)).toBe(false);
});
