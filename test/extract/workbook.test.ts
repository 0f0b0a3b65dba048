import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { runExtraction } from "../../src/extract/job/extraction.ts";
import { readBack } from "../batch/workbooks.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { capped, ledger, numberFinder, payments } from "./ledger.ts";

it("writes typed items to a workbook among the documents, marks the coerced, and resumes", async () => {
  const folder = temporaryFolder({ "a.txt": ledger(16) });
  const out = join(folder, "out.xlsx");
  const options = { pieceTokens: 160, overlapTokens: 40, coerce: true };
  const job = { paths: [folder], schema: capped(1014), options, out, model: { name: "a" } };
  const [first, second] = [numberFinder(), numberFinder()];

  const stopped = runExtraction(
    {
      ...job,
      monitor: (tally, work) =>
        work({
          signal: new AbortController().signal,
          note() {},
          update() {
            if (tally.items > 0) throw new Error("stopped");
          },
        }),
    },
    (use) => use(first),
  );
  await expect(stopped).rejects.toThrow("stopped");
  expect((await readBack(out)).rows[1].slice(3, 5)).toEqual(["Firm0é", 1000]);
  writeFileSync(`${out}.surecall-new`, "Firm1é paid 1.");

  expect(await runExtraction(job, (use) => use(second))).toMatchObject({ items: 16, skipped: 0 });
  expect(second.prompts).not.toContain(first.prompts[0]);
  const { rows, marked } = await readBack(out);
  expect(rows[0]).toEqual(["file", "start", "end", "payer", "sum", "coerced", "confidence"]);
  expect(rows.slice(1).map((cells) => cells.slice(3, 6))).toEqual(
    payments(16).map(({ payer, sum }) =>
      sum === "1015" ? [payer, 1014, "sum"] : [payer, Number(sum), null],
    ),
  );
  expect(marked).toEqual([17]);

  const whole = readFileSync(out);
  await runExtraction(job, () => Promise.reject(new Error("A finished job needs no model.")));
  expect(readFileSync(out)).toEqual(whole);
});
