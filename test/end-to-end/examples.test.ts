import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { GRANITE } from "../support/test-models.ts";

async function runExample(file: string, ...args: string[]) {
  const env = { ...process.env, MODEL: GRANITE, THREADS: "1" };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--import", "tsx", `examples/${file}`, ...args],
    { env },
  );
  return stdout.trim();
}

it("formats dates, with the default year where one has none", async () => {
  expect(await runExample("format-date.ts")).toBe("July 20th, 1969: 1969-07-20\n28 February: 2025-02-28");
});

it("answers each question about the quotation", async () => {
  expect(JSON.parse(await runExample("quotation.ts"))).toEqual({
    speaker: expect.stringMatching(/^It was said by .*Roosevelt/),
    year: 1933,
    topic: "fear",
  });
});

it("votes among samples that differ", async () => {
  const { answer, votes, samples } = JSON.parse(await runExample("self-consistency.ts"));
  const answers: number[] = samples.map((sample: { answer: number }) => sample.answer);
  const count = (wanted: number) => answers.filter((each) => each === wanted).length;
  expect(new Set(samples.map(JSON.stringify)).size).toBeGreaterThan(2);
  expect([votes, count(answer)]).toEqual(Array(2).fill(Math.max(...answers.map(count))));
});

it("runs the coding agent in the directory that it is given", async () => {
  const directory = temporaryFolder({ "only-here.txt": "" });
  const output = await runExample("coding-agent/main.ts", directory, 'List the files at the path "."');
  expect(output).toMatch(/^list_files \{.*\}\nonly-here\.txt$/m);
});
