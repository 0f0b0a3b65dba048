import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished, vi } from "vitest";
import { runBatch } from "../../src/batch/job/run-batch.ts";
import { openDocuments } from "../../src/extract/job/documents.ts";
import { jobFiles, jsonLines, timerRows } from "../support/batch-runs.ts";
import { COMMAND } from "../support/build-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import { useWindowsFiles } from "../support/windows-files.ts";
import { fixedBackend, JOB } from "./job/fixed-backend.ts";

const ROWS = jsonLines(timerRows(3));

it("resumes a half-written output, and still tells it from the input", async () => {
  useWindowsFiles();
  const { input, out, text } = jobFiles(ROWS);
  await runBatch({ ...JOB, input, out }, fixedBackend());
  const whole = text();
  writeFileSync(out, whole.slice(0, -10));
  const lines: number[] = [];
  await runBatch({ ...JOB, input, out }, fixedBackend(lines));
  expect([text(), lines]).toEqual([whole, [3]]);
  await expect(runBatch({ ...JOB, input, out: input }, fixedBackend())).rejects.toThrow("is the input");
});

it("reads the standard input", async () => {
  useWindowsFiles();
  const stdin = vi
    .spyOn(process, "stdin", "get")
    .mockReturnValue(Readable.from([Buffer.from(ROWS)]) as never);
  onTestFinished(() => stdin.mockRestore());
  const { out } = jobFiles("");
  expect(await runBatch({ ...JOB, input: "-", out }, fixedBackend())).toMatchObject({ calls: 3 });
});

it("reads every document of a folder once", async () => {
  useWindowsFiles();
  const folder = temporaryFolder({ "a.txt": "A", "b.txt": "B" });
  const { documents } = await openDocuments([folder, join(folder, "a.txt")], { own: [], note() {} });
  expect(documents.map(({ name }) => name)).toEqual([join(folder, "a.txt"), join(folder, "b.txt")]);
});

it("keeps a job's record beside an output whose name is no URL", async () => {
  const { input } = jobFiles(ROWS);
  const folder = temporaryFolder({});
  await runBatch({ ...JOB, input, out: join(folder, "é 100%41 #1") }, fixedBackend());
  expect(readdirSync(folder).sort()).toEqual(["é 100%41 #1", "é 100%41 #1.surecall"]);
});

it.each(["EPIPE", "EOF"])("ends with status 141 at %s, with no SIGPIPE", (code) => {
  const setup = `import os from "node:os";
    os.constants.signals = {};
    process.stdout.write = () => process.stdout.emit("error", { code: "${code}" });`;
  const folder = temporaryFolder({ "setup.mjs": setup, "f.json": '[{"name": "f"}]' });
  const args = [
    "--import",
    pathToFileURL(join(folder, "setup.mjs")).href,
    COMMAND,
    "types",
    join(folder, "f.json"),
  ];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({ status: 141, stderr: "" });
});
