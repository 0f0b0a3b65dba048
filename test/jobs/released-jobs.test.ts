// The fixtures are half-done jobs that commit 53156d0 left, with these settings and these stand-ins for a model.

import { copyFileSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, it } from "vitest";
import { runBatch } from "../../src/batch/job/run-batch.ts";
import { readCallFlags } from "../../src/cli/call-flags.ts";
import { runExtraction } from "../../src/extract/job/extraction.ts";
import { fixedBackend, JOB } from "../batch/job/fixed-backend.ts";
import { finder, PAYMENT } from "../extract/ledger.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

/** Relative, since an extraction's record holds the documents' names. */
const fixture = (name: string) => `test/jobs/fixtures/${name}`;

/** A copy of a half-done output with its record, and the path for the same job done from the start. */
function outputs(name: string) {
  const [resumed, fresh] = [temporaryFolder(), temporaryFolder()].map((folder) =>
    join(folder, basename(name)),
  );
  for (const suffix of ["", ".surecall"]) copyFileSync(fixture(name + suffix), resumed + suffix);
  return { resumed, fresh };
}

it.each([
  ["table/rows.csv", "table/out.csv", [5, 6]],
  ["array/rows.txt", "array/out.jsonl", [3, 4]],
  ["workbook/rows.xlsx", "workbook/out.csv", [7, 8]],
])("resumes the batch of %s", async (input, name, left) => {
  const { resumed, fresh } = outputs(name);
  const { functions, options, schema, keyOrder } = await readCallFlags({
    schema: fixture("table/label.json"),
    seed: 1,
  });
  const task = { functions, options, keyOrder };
  const job = {
    ...JOB,
    input: fixture(input),
    task,
    schema,
    prompt: "{subject}: {body}",
    minConfidence: 0.5,
  };
  const asked: number[] = [];
  await runBatch({ ...job, out: fresh }, fixedBackend());
  expect(await runBatch({ ...job, out: resumed }, fixedBackend(asked))).toMatchObject({ done: 4, total: 4 });
  expect([asked, readFileSync(resumed)]).toEqual([left, readFileSync(fresh)]);
});

it.each(["out.csv", "out.jsonl"])(
  "resumes an extraction into %s, and writes its whole page",
  async (name) => {
    const { resumed, fresh } = outputs(`extraction/${name}`);
    async function run(out: string) {
      const model = finder();
      const paths = ["a.txt", "b.txt"].map((file) => fixture(`extraction/${file}`));
      const options = { pieceTokens: 160, overlapTokens: 40 };
      const job = { paths, schema: PAYMENT, options, out, html: `${out}.html`, model: { name: "a" } };
      const { items } = await runExtraction(job, (use) => use(model));
      return {
        items,
        files: [out, job.html].map((path) => readFileSync(path, "utf8")),
        prompts: model.prompts,
      };
    }
    const whole = await run(fresh);
    expect(await run(resumed)).toEqual({ items: 17, files: whole.files, prompts: whole.prompts.slice(2) });
  },
);
