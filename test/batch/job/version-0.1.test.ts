import { appendFileSync, copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runBatch } from "../../../src/batch/job/run-batch.ts";
import { readCallFlags } from "../../../src/cli/call-flags.ts";
import { ROOT } from "../../support/root.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { fixedBackend } from "./fixed-backend.ts";

/** Left by `surecall batch` of commit 69207a5, which was killed after four rows. */
const fixture = (name: string) => join(ROOT, "test/batch/fixtures/version-0.1", name);

it.each(["calls.jsonl", "calls.csv"])("resumes a job that version 0.1 began in %s", async (name) => {
  const out = join(temporaryFolder(), name);
  for (const suffix of ["", ".surecall"]) copyFileSync(fixture(`calls.jsonl${suffix}`), out + suffix);
  const before = readFileSync(out, "utf8");
  appendFileSync(out, '{"id":"caf');

  const flags = { seed: 1, maxTokens: 30, keyOrder: "any", prompter: "instruct" } as const;
  const { functions, options, keyOrder } = await readCallFlags({
    ...flags,
    functions: fixture("functions.json"),
  });
  const task = { functions, options: { ...options, system: "Brief." }, prompter: flags.prompter, keyOrder };
  const model = { name: "test.gguf", settings: "" };
  const asked: number[] = [];
  const ledger = await runBatch({ input: fixture("rows.jsonl"), out, task, model }, fixedBackend(asked));

  expect([asked, ledger.calls, ledger.errors]).toEqual([[6, 7, 8], 6, 1]);
  expect(readFileSync(out, "utf8")).toContain(`${before}{"id":"café","name":"pay"`);
});
