import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import type { BatchBackend } from "../../src/batch/job/task.ts";
import { sheetJob } from "./sheet-job.ts";
import { column, readBack, workbook } from "./workbooks.ts";

const jobOn = (content: string | Buffer, setup: Parameters<typeof sheetJob>[1] = {}) =>
  sheetJob(content, { out: "out.xlsx", prompt: "{value}", ...setup });
const DAY = { value: 46083, format: "yyyy-mm-dd" };

async function columnOf(job: ReturnType<typeof jobOn>, at: number) {
  await job.run();
  return (await readBack(job.out)).rows.slice(1).map((cells) => cells[at]);
}

describe("cells", () => {
  it("have the types of the model's values, and are never formulas", async () => {
    const texts = ["=1+1", "00501", "12", "2026-02-30", ' <a> & "b"\r\n\0_x000A_\ud800😀'];
    const values = [...texts, -1.5, true, null, 2n ** 64n, 1234567890123456, 123456789012, "2026-03-02", [1]];
    const answer = (n: string) => ({ value: { label: values[Number(n)] } });
    expect(await columnOf(jobOn(`value\n${[...values.keys()].join("\n")}`, { answer }), 1)).toEqual([
      ...texts,
      ...[-1.5, true, null, "18446744073709551616", "1234567890123456"],
      ...[{ value: 123456789012, format: "0" }, DAY, "[1]"],
    ]);
  });

  it("of CSV get a type only where they show the same", async () => {
    const texts = ["00501", "1790123456789012345", "=A1", "+49301", "1e5", "1.234", "02/03/2026"];
    const content = `value;b\n${[...texts, "12", "12.50", "TRUE", "2026-03-02"].join(";x\n")};x`;
    expect(await columnOf(jobOn(content), 0)).toEqual([
      ...texts,
      12,
      { value: 12.5, format: "0.00" },
      true,
      DAY,
    ]);
    expect(await columnOf(jobOn("value;b\n1,5;x\n1.234;x\n"), 0)).toEqual([
      { value: 1.5, format: "0.0" },
      "1.234",
    ]);
  });

  it("of JSON keep their types", async () => {
    const job = jobOn('{"=id": 9007199254740993, "value": "7", "n": 7}\n', { input: "in.jsonl" });
    await job.run();
    expect((await readBack(job.out)).rows.map((cells) => cells.slice(0, 3))).toEqual([
      ["=id", "value", "n"],
      ["9007199254740993", "7", 7],
    ]);
  });

  it.each([
    ["0%", 0.5, { value: 0.5, format: "0%" }],
    ["d.m.yy", 44621, DAY],
    ["00000", 501, "00501"],
  ])("of a workbook keep the meaning of the format %s", async (format, value, cell) => {
    const content = await workbook(column(`<c s="1"><v>${value}</v></c>`), {
      format,
      properties: 'date1904="1"',
    });
    expect(await columnOf(jobOn(content), 0)).toEqual([cell]);
  });

  it("are cut, with a warning, where Excel would refuse them", async () => {
    const job = jobOn(`value\n${"x".repeat(40_000)}\n`);
    expect(await columnOf(job, 0)).toEqual([`${"x".repeat(32_766)}…`]);
    expect(job.notes).toEqual([expect.stringContaining("cut in A2.")]);
  });
});

it.each([
  [0.8, [3, 4, 5], 3],
  [undefined, [4, 5], 0],
])("marks the rows to review, with a least confidence of %s", async (minConfidence, marked, toReview) => {
  const answer = (c: string) => ({ value: {}, confidence: Number(c), isCut: c === "1" });
  const { run, out } = jobOn("value,x\n0.8,\n0.79999,\n1,\n,y\n", { minConfidence, answer });
  const counts = { calls: 3, cutShort: 1, errors: 1, toReview };
  expect([await run(), await run()]).toMatchObject([counts, counts]);
  const found = await readBack(out);
  expect(found.marked).toEqual(marked);
  expect(found.rows[2].slice(3)).toEqual([
    { value: 0.7999, format: "0.0000" },
    ...(minConfidence ? [true] : []),
  ]);
});

describe("resuming", () => {
  const ROWS = "value\na\nb\nc\nd\n";

  /** Does something once so many results are written. */
  const after =
    (count: number, backend: BatchBackend, act: () => void): BatchBackend =>
    (use, output) =>
      backend(
        (answer) =>
          use(async function* (rows, run) {
            let done = 0;
            for await (const result of answer(rows, run)) {
              yield result;
              if (++done === count) act();
            }
          }),
        output,
      );

  it("leaves a whole workbook at any moment, and ends with the bytes of an unbroken run", async () => {
    const [job, unbroken] = [jobOn(ROWS), jobOn(ROWS)];
    await unbroken.run();
    let whileRunning = Buffer.alloc(0);
    const stop = () => {
      whileRunning = readFileSync(job.out);
      throw new Error("stopped");
    };
    await expect(job.run({}, after(3, job.backend, stop))).rejects.toThrow("stopped");
    expect((await readBack(job.out)).rows).toHaveLength(4);

    // This is what a kill in the middle of that last writing leaves.
    writeFileSync(job.out, whileRunning);
    writeFileSync(`${job.out}.surecall-new`, "PK");
    expect((await readBack(job.out)).rows).toHaveLength(2);
    expect(await job.run()).toMatchObject({ calls: 4 });
    expect([job.requests, readFileSync(job.out)]).toEqual([["d"], readFileSync(unbroken.out)]);
    expect(readdirSync(dirname(job.out))).not.toContain("out.xlsx.surecall-new");

    rmSync(job.out);
    await job.run();
    expect(job.requests).toHaveLength(4);
  });

  it("leaves a workbook that was edited, or that is another job's", async () => {
    const { run, out } = jobOn(ROWS);
    await run();
    await expect(run({ prompt: "{value}!" })).rejects.toThrow("other options");
    appendFileSync(out, "saved");
    const edited = readFileSync(out);
    await expect(run()).rejects.toThrow("has been edited");
    expect(readFileSync(out)).toEqual(edited);
  });

  it("does not write over what was saved during the run", async () => {
    const { run, out, backend, text } = jobOn(ROWS);
    const save = () => writeFileSync(out, "x".repeat(readFileSync(out).length));
    await expect(run({}, after(2, backend, save))).rejects.toThrow("was changed");
    expect(text()).toMatch(/^x+$/);
  });

  it("loses no result if the workbook cannot be written", async () => {
    const { run, out, backend, requests } = jobOn(ROWS);
    const block = () => mkdirSync(`${out}.surecall-new`);
    await expect(run({}, after(2, backend, block))).rejects.toThrow("Cannot write");
    rmSync(`${out}.surecall-new`, { recursive: true });
    await run();
    expect([requests, (await readBack(out)).rows.length]).toEqual([[], 5]);
  });
});
