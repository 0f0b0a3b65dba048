import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { batch, Generator } from "../../src/index.ts";
import {
  jobFiles,
  jsonLines,
  MODEL_FLAGS,
  SET_TIMER,
  startCommand,
  timerRows,
} from "../support/batch-runs.ts";
import { loadGranite, SHORT_PROMPT } from "../support/test-models.ts";
import { until } from "../support/until.ts";

// Rows that run at once would all end before the kill.
const FLAGS = [...SHORT_PROMPT, ...MODEL_FLAGS, "--parallel", "1"];

it("ends with each row once after a kill, half a line and an interrupt", async () => {
  const rows = timerRows(10);
  const { args, input, out, results } = jobFiles(`oops\n${jsonLines(rows)}`);

  const killed = startCommand(...args, ...FLAGS);
  await until(() => results().length >= 3);
  killed.child.kill("SIGKILL");
  expect(await killed.ended).toBe("SIGKILL");
  const before = results().length;
  appendFileSync(out, '{"id":"r5","na');

  const interrupted = startCommand(...args, ...FLAGS);
  await until(() => results().length > before);
  interrupted.child.kill("SIGINT");
  expect(await interrupted.ended).toBe(130);
  expect(interrupted.stderr()).toMatch(/ of 11 rows in .*Run the same command to resume/);

  const piped = startCommand(...args.with(1, "-"), ...FLAGS);
  piped.child.stdin?.end(readFileSync(input));
  expect(await piped.ended).toBe(2);
  expect(piped.stderr()).toContain("10 calls, 1 error.");
  const calls = rows.map(({ id }, index) => ({ id, name: "set_timer", arguments: { minutes: index + 1 } }));
  expect(results()).toMatchObject([{ id: 1 }, ...calls]);
});

it("ends with status 2 where a row was cut short, also when run again", async () => {
  const { args, results, folder } = jobFiles(
    jsonLines([{ prompt: "Note: buy milk, eggs, bread and butter" }]),
  );
  const note = { name: "note", parameters: { properties: { text: { type: "string" } }, required: ["text"] } };
  writeFileSync(join(folder, "functions.json"), JSON.stringify([note]));
  for (const _ of ["first", "again"]) {
    const run = startCommand(...args, ...FLAGS, "--max-length", "16");
    expect(await run.ended).toBe(2);
    expect(run.stderr()).toContain("1 call (1 cut short), 0 errors.");
  }
  expect(results()).toMatchObject([{ finishReason: "length" }]);
});

it("evaluates the functions' prompt once", async () => {
  const model = await loadGranite();
  const costs: number[] = [];
  let before = 0;
  for await (const _ of batch(timerRows(3), new Generator([SET_TIMER], model))) {
    costs.push(model.evaluatedTokens - before);
    before = model.evaluatedTokens;
  }
  await model.dispose();
  expect(Math.max(...costs.slice(1))).toBeLessThan(costs[0] / 2);
});
