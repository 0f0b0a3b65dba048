import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { wordFile } from "../../bench/extraction/write-documents.ts";
import { MODEL_FLAGS } from "../support/batch-runs.ts";
import { runCommand } from "../support/run-command.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

it("writes a folder's quotations with their places, and then adds a page without the model", async () => {
  const text = "The taps are due on 2025-04-12, and the rents on 2025-04-30.";
  const schema = { type: "string", format: "date", "x-quote": true };
  const folder = temporaryFolder({ "minutes.txt": text, "date.json": JSON.stringify(schema) });
  const [out, html] = [join(folder, "dates.jsonl"), join(folder, "review.html")];
  const args = ["extract", folder, "--schema", join(folder, "date.json"), "--out", out, ...MODEL_FLAGS];

  expect(await runCommand(...args)).toMatchObject({ code: 0, stdout: "" });
  const lines = readFileSync(out, "utf8");
  const items = lines.trim().split("\n");
  for (const { file, start, end, value } of items.map((line) => JSON.parse(line))) {
    expect([file, text.slice(start, end)]).toEqual([join(folder, "minutes.txt"), value]);
  }

  const again = await runCommand(...args, "--html", html);
  expect([again.code, again.stderr]).toEqual([0, expect.stringMatching(/^\d items? in .*\n$/)]);
  expect(readFileSync(out, "utf8")).toBe(lines);
  expect(readFileSync(html, "utf8").match(/<mark /g)).toHaveLength(items.length);
});

it("gives one record for a Word file, and exits with 2 for a file that it skips", async () => {
  const date = { type: "string", format: "date", "x-quote": true };
  const folder = temporaryFolder({
    "a.docx": wordFile(["Invoice date: 04/02/2026"]),
    "b.rtf": "{\\rtf1 a}",
    "record.json": JSON.stringify({ type: "object", properties: { date }, required: ["date"] }),
  });
  const out = join(folder, "out.jsonl");
  const flags = ["--schema", join(folder, "record.json"), "--one-per-file", "--locale", "en-GB", "--coerce"];
  const { code, stderr } = await runCommand("extract", folder, ...flags, "--out", out, ...MODEL_FLAGS);
  expect([code, stderr]).toEqual([2, expect.stringContaining("b.rtf: It is RTF")]);
  expect(JSON.parse(readFileSync(out, "utf8")).value).toEqual({ date: "2026-02-04" });
});
