import {
  appendFileSync,
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { Ledger } from "../../../src/batch/job/ledger.ts";
import { type BatchSettings, runBatch } from "../../../src/batch/job/run-batch.ts";
import { batchReport } from "../../../src/cli/batch/report.ts";
import { terminalMonitor } from "../../../src/cli/job-monitor.ts";
import { identifyModel, isSameModel } from "../../../src/jobs/model-identity.ts";
import { jobFiles, jsonLines, timerRows } from "../../support/batch-runs.ts";
import { bundle, runScript } from "../../support/processes.ts";
import { until } from "../../support/until.ts";
import { fixedBackend, JOB } from "./fixed-backend.ts";

const script = await bundle(new URL("batch-process.ts", import.meta.url));
const stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);

const MIXED = `{"id": 1, "prompt": "a"}
{"id": "1", "prompt": "b"}

not JSON
{"id": 4, "prompt": "c"}
{"id": 1, "prompt": "d"}
{"id": 18446744073709551615, "prompt": "e"}
{"prompt": "f"}
`;

function job(content: string | Buffer = MIXED) {
  const files = jobFiles(content);
  const run = (changes: Partial<BatchSettings> = {}, backend = fixedBackend()) =>
    runBatch(
      {
        ...JOB,
        input: files.input,
        out: files.out,
        monitor: terminalMonitor(batchReport(files.out)),
        ...changes,
      },
      backend,
    );
  return { ...files, run };
}

it("writes one line for each row, with every digit", async () => {
  const { run, text, results } = job();
  await run();
  expect(results().map(({ id, error }) => error?.slice(0, 22) ?? id)).toEqual([
    ...[1, "1", "line 4: The line is no", 4, "line 6: Duplicate id 1", 2 ** 64, 8],
  ]);
  expect(text().split("\n")[5]).toBe(
    '{"id":18446744073709551615,"name":"pay","arguments":{"to": "é", "account": 12345678901234567891},"confidence":{"name":1,"arguments":{}},"finishReason":"stop"}',
  );
});

it("resumes from any byte to the same file, and counts the earlier errors", async () => {
  const { run, out } = job();
  await run();
  const whole = readFileSync(out);
  const resume = async (length: number) => {
    writeFileSync(out, whole.subarray(0, length));
    const asked: number[] = [];
    expect(await run({}, fixedBackend(asked))).toMatchObject({ calls: 5, errors: 2 });
    expect(readFileSync(out)).toEqual(whole);
    expect(asked).toHaveLength(8 - whole.toString("utf8", 0, length).split("\n").length);
  };
  const examples = [0, 2, whole.indexOf("é") + 1, whole.length - 1, whole.length].map((at): [number] => [at]);
  await fc.assert(fc.asyncProperty(fc.nat(whole.length), resume), { seed: 1, numRuns: 30, examples });
  expect(stderr).toHaveBeenLastCalledWith(expect.stringMatching(/^7 rows in .*: 5 calls, 2 errors\./));
});

it("does again the rows whose lines were deleted, from an input that was saved anew", async () => {
  const { run, input, out, text } = job();
  await run();
  writeFileSync(out, text().split("\n").slice(1).toSpliced(1, 1).join("\n"));
  writeFileSync(input, gzipSync(`\ufeff${MIXED.trim().replaceAll("\n", "\r\n")}`));
  const asked: number[] = [];
  await run({}, fixedBackend(asked));
  expect(asked).toEqual([1, 4]);
});

it("refuses another job's output, and leaves even its half line", async () => {
  const { run, input, out, text } = job();
  await run();
  appendFileSync(out, '{"id":');
  const before = text();
  const refuses = (changes: Partial<BatchSettings>, reason: string) =>
    expect(run(changes)).rejects.toThrow(reason);
  await refuses({ model: { name: "b" } }, "the model a");
  await refuses({ model: { name: "a", settings: "--dtype q4" } }, "the model a");
  await refuses({ task: { ...JOB.task, functions: [{ name: "pray" }] } }, "other functions");
  await refuses({ task: { ...JOB.task, options: { seed: 1 } } }, "other options");
  writeFileSync(input, MIXED.replace('"f"', '"g"'));
  await refuses({}, "another input");
  expect(text()).toBe(before);
});

it.each(["notes", "notes\n", '{"id":1,"prompt":"a"}', '{"id":99,"name":"pay","finishReason":"stop"}\n'])(
  "never touches %j, with or without a job's record beside it",
  async (content) => {
    const { run, out, text } = job();
    writeFileSync(out, content);
    await expect(run()).rejects.toThrow("left as it is");
    expect([text(), existsSync(`${out}.surecall`)]).toEqual([content, false]);
    writeFileSync(out, "");
    await run();
    writeFileSync(out, content);
    await expect(run()).rejects.toThrow("left as it is");
    expect(text()).toBe(content);
  },
);

it("refuses the input as the output, and a stranger's file in the record's place", async () => {
  const { run, input, out, folder } = job();
  symlinkSync(input, join(folder, "link"));
  await expect(run({ out: join(folder, "link") })).rejects.toThrow("is the input");
  for (const content of ["x", "x".repeat(5000)]) {
    writeFileSync(`${out}.surecall`, content);
    await expect(run()).rejects.toThrow("is another file");
    expect(readFileSync(`${out}.surecall`, "utf8")).toBe(content);
  }
});

it("keeps a second run out while the first is writing", async () => {
  const { run, input, out, results } = job();
  await run({}, async (use, output) => {
    expect((await runScript(script, [input, out])).stderr).toContain("Another run is writing");
    await fixedBackend()(use, output);
  });
  expect(results()).toHaveLength(7);
});

it("stops at a full disk or a model that does not load, and loses nothing", async () => {
  const rows = timerRows(1000);
  const { run, input, out, text, results } = job(jsonLines(rows));
  const failing = run({ model: { name: "misspelt" } }, () => Promise.reject(new Error("no such model")));
  await expect(failing).rejects.toThrow("no such model");
  expect(text()).toBe("");
  expect((await runScript(script, [input, out], { fileBlocks: 64 })).stderr).toMatch(/Cannot write .*EFBIG/);
  expect(results().length).toBeGreaterThan(100);
  expect(await run()).toMatchObject({ calls: 1000, errors: 0 });
  expect(results().map(({ id }) => id)).toEqual(rows.map(({ id }) => id));
});

it.each([
  ["at line 5", MIXED.replace('"c"', '"x"'), 3],
  ["at line 9", `${MIXED}{"prompt": "g"}`, 7],
  ["at its end", MIXED.slice(0, MIXED.indexOf("not JSON")), 2],
])("stops where the input changes under it, %s", async (where, content, done) => {
  const { run, input, results } = job();
  const running = run({}, (use, output) => {
    writeFileSync(input, content);
    return fixedBackend()(use, output);
  });
  await expect(running).rejects.toThrow(`changed while the batch was running, ${where}.`);
  expect(results()).toHaveLength(done);
  writeFileSync(input, MIXED);
  expect(await run()).toMatchObject({ calls: 5, errors: 2 });
});

it.each<[string, (out: string) => void]>([
  ["deleted", (out) => rmSync(out)],
  ["emptied", (out) => writeFileSync(out, "")],
  [
    "replaced by a copy",
    (out) => {
      copyFileSync(out, `${out}.new`);
      renameSync(`${out}.new`, out);
    },
  ],
])("stops where the output is %s under it, and resumes", async (_, change) => {
  const rows = timerRows(5);
  const { run, out, results } = job(jsonLines(rows));
  const running = run({}, (use, output) =>
    fixedBackend()(
      (answerer) =>
        use(async function* (...args) {
          for await (const result of answerer(...args)) {
            if (result.id === "r2") change(out);
            yield result;
          }
        }),
      output,
    ),
  );
  await expect(running).rejects.toThrow("was changed, moved or deleted while");
  await run();
  expect(new Set(results().map(({ id }) => id))).toEqual(new Set(rows.map(({ id }) => id)));
  expect(results()).toHaveLength(rows.length);
});

it("knows a model by its content", async () => {
  const { input, out } = job();
  copyFileSync(input, out);
  const first = await identifyModel({ model: input });
  expect(isSameModel(first, await identifyModel({ model: out }))).toBe(true);
  writeFileSync(input, MIXED.toUpperCase());
  expect(isSameModel(first, await identifyModel({ model: input }))).toBe(false);
});

it("shows a terminal the rate and the time left", async () => {
  let shown = "";
  const terminal = Object.assign(new PassThrough(), { isTTY: true, columns: 80 }).on("data", (chunk) => {
    shown += chunk;
  });
  const ledger = new Ledger(4);
  await terminalMonitor(batchReport("out"), terminal as never)(ledger, ({ update }) => {
    ledger.count({ finishReason: "length" });
    update();
    return until(() => shown.includes("left"));
  });
  expect(shown).toMatch(/\[=+-+\] 1\/4, 0 errors, [\d.,]+ rows\/s, \d+s left/);
  await until(() => shown.includes("1 of 4 rows in out: 1 call (1 cut short), 0 errors."));
});
