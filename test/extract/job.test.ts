import {
  appendFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { pdfFile } from "../../bench/extraction/write-documents.ts";
import { runExtraction } from "../../src/extract/job/extraction.ts";
import { Fingerprint } from "../../src/jobs/fingerprint.ts";
import { digestOf, JobFile } from "../../src/jobs/job-file.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";
import {
  capped,
  finder,
  INVOICE,
  invoice,
  invoiceFinder,
  ledger,
  numberFinder,
  PAYMENT,
  payments,
} from "./ledger.ts";

function job(files, name = "out.jsonl") {
  const folder = temporaryFolder(files);
  const [out, html] = [join(folder, name), join(folder, "page.html")];
  const notes = [];
  const options = { pieceTokens: 160, overlapTokens: 40 };
  const settings = {
    paths: [folder],
    schema: PAYMENT,
    options,
    out,
    html,
    model: { name: "a" },
    note: (text) => notes.push(text),
  };
  async function run({ model = finder(), steps = Infinity, ...changes } = {}) {
    const stop = new AbortController();
    const monitor = (_tally, work) =>
      work({ signal: stop.signal, note: settings.note, update: () => --steps === 0 && stop.abort() }).catch(
        (error) => {
          if (!stop.signal.aborted) throw error;
        },
      );
    return runExtraction({ ...settings, monitor, ...changes }, (use) => use(model));
  }
  const read = (path = out) => readFileSync(path, "utf8").replaceAll(`${folder}/`, "");
  return {
    folder,
    out,
    html,
    notes,
    run,
    read,
    lines: () =>
      read()
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  };
}

test("reads the text files of a folder, however they were saved, and gives each item's place", async () => {
  const text = ledger(12);
  const { run, lines, notes } = job({
    "a.txt": text,
    "b/c.md": Buffer.from(`\ufeff${text}`, "utf16le"),
    "b/empty.txt": "",
    "d.png": Buffer.of(0x89, 0, 1),
    ".hidden": text,
  });
  expect(await run()).toEqual({
    done: 2 * text.length,
    total: 2 * text.length,
    items: 24,
    rejected: 0,
    gaps: 0,
    skipped: 1,
  });
  expect(lines().map(({ file, value }) => [file, value])).toEqual(
    ["a.txt", "b/c.md"].flatMap((file) => payments(12).map((value) => [file, value])),
  );
  for (const { start, end, value } of lines())
    expect(text.slice(start, end)).toBe(`${value.payer} paid ${value.sum}`);
  expect(notes).toEqual([expect.stringContaining("d.png: It holds NUL bytes")]);
});

test.each(["out.jsonl", "out.csv"])(
  "%s is the same after stops and torn writes, and no piece is read twice",
  async (name) => {
    const files = { "a.txt": ledger(14), "b.txt": ledger(9) };
    const [whole, stopped] = [job(files, name), job(files, name)];
    const [once, again] = [finder(), finder()];
    await whole.run({ model: once });
    for (const steps of [1, 1, 2]) {
      await stopped.run({ model: again, steps });
      truncateSync(stopped.out, Math.max(0, readFileSync(stopped.out).length - 9));
    }
    await stopped.run({ model: again });
    expect([stopped.read(), stopped.read(stopped.html)]).toEqual([whole.read(), whole.read(whole.html)]);
    expect(again.prompts).toEqual(once.prompts);
  },
);

test("refuses, and leaves as it is, an output that was edited or is another job's", async () => {
  const { run, out, read, folder } = job({ "a.txt": ledger(3) });
  await run();
  await expect(run({ model: undefined, schema: { type: "string" } })).rejects.toThrow("another schema");
  await expect(run({ paths: [out] })).rejects.toThrow("is named twice");
  appendFileSync(out, "my note\n");
  await expect(run()).rejects.toThrow("has been edited");
  expect(read()).toMatch(/my note\n$/);

  writeFileSync(join(folder, "a.txt"), ledger(1));
  await expect(run()).rejects.toThrow("another input");
  writeFileSync(out, "");
  expect((await run()).items).toBe(1);
});

test("a deleted output is done again", async () => {
  const { run, out } = job({ "a.txt": ledger(3) });
  await run();
  rmSync(out);
  const model = finder();
  expect([(await run({ model })).items, model.prompts.length]).toEqual([3, 1]);
});

test("the job's own files in a folder are no documents, under any name", async () => {
  const { run, folder, out, notes } = job({ "a.txt": ledger(3), "item.json": ledger(1) });
  const schemaPath = join(folder, "item.json");
  symlinkSync(out, join(folder, "latest"));
  symlinkSync(join(folder, "a.txt"), join(folder, "b.txt"));
  const first = await run({ schemaPath });
  expect(first.items).toBe(3);
  expect(await run({ schemaPath, out: join(folder, "latest"), html: undefined })).toEqual(first);
  expect(notes).toEqual([]);
});

test("a page that cannot be written, or would replace another file, is refused at the start", async () => {
  const { run, folder, out, read } = job({ "a.txt": ledger(3), "b/c.html": "<p>Mine" });
  const model = finder();
  await expect(run({ model, html: join(folder, "b/c.html") })).rejects.toThrow("is not a review page");
  await expect(run({ model, html: join(folder, "b") })).rejects.toThrow("must be a file");
  await expect(run({ model, html: join(folder, "none/c.html") })).rejects.toThrow("Cannot write");
  symlinkSync(folder, join(folder, "here"));
  await expect(run({ model, html: join(folder, "here/out.jsonl") })).rejects.toThrow("is named twice");
  expect([model.prompts, existsSync(out), read(join(folder, "b/c.html"))]).toEqual([[], false, "<p>Mine"]);
});

test("a file in another encoding names the flag, which then reads it", async () => {
  const { run, lines } = job({ "a.txt": Buffer.from(ledger(1), "latin1") });
  await expect(run()).rejects.toThrow("--encoding");
  await run({ encoding: "windows-1252" });
  expect(lines()[0].value).toEqual(payments(1)[0]);
});

test("a text stays text, in a cell and on the page", async () => {
  const text = "<script>x</script> =1+1 & more";
  const model = scriptedModel([{ output: [{ payer: "=1+1 &", sum: "</script> =1" }] }]);
  const { run, read, html } = job({ "a.txt": text }, "out.csv");
  await run({ model });
  expect(parse(read(), { bom: true })).toEqual([
    ["file", "start", "end", "payer", "sum", "confidence"],
    ["a.txt", "9", "25", "'=1+1 &", "</script> =1", "1.0000"],
  ]);
  expect(read(html)).not.toMatch(/<\/?script/);
  expect(
    read(html)
      .replace(/<mark.*?>/gs, "[")
      .replaceAll("</mark>", "]"),
  ).toContain("&lt;script&gt;x[&lt;/script&gt; ][=1][+1 &amp;] more");
});

test("the page holds the whole text once, with a link to each mark", async () => {
  const { run, read, html } = job({ "a.txt": ledger(20) });
  await run();
  const parts = [...read(html).matchAll(/<div class="text" dir="auto">(.*?)<\/div>/gs)];
  expect(parts.map(([, part]) => part.replace(/<.*?>/gs, "")).join("")).toBe(ledger(20));
  const all = (pattern) => [...read(html).matchAll(pattern)].map(([, id]) => id);
  expect(all(/href="#(.*?)"/g)).toEqual(all(/<mark id="(.*?)"/g));
  expect(all(/<mark id="(.*?)"/g)).toHaveLength(40);
});

test("a rejected item is counted and shown, also by a later run, and is no row", async () => {
  const { run, read, html, notes } = job({ "a.txt": ledger(3) }, "out.csv");
  const changes = { schema: capped(1001), model: numberFinder() };
  await run(changes);
  expect(await run(changes)).toMatchObject({ items: 2, rejected: 1, gaps: 0 });
  expect(parse(read(), { bom: true }).map((row) => row.slice(3))).toEqual([
    ["payer", "sum", "confidence"],
    ["Firm0é", "1000", "1.0000"],
    ["Firm1é", "1001", "1.0000"],
  ]);
  expect(notes.at(-1)).toMatch(/a\.txt from offset 36 to 42 is left out: I cannot use 1002 for "sum"/);
  expect(read(html)).toMatch(/I cannot use 1002.*2 items, and 1 left out/s);
});

test.each([
  ["out.csv", /,sum,coerced,confidence.*,1000,,.*,sum,[\d.]+\s+$/s],
  ["out.jsonl", /^(?:(?!.*coerced).*\n){2}.*"coerced":\["\/sum"\].*\n$/],
])("a coerced item is marked in %s and on the page", async (name, expected) => {
  const { run, read, html } = job({ "a.txt": ledger(3) }, name);
  await run({ schema: capped(1001), model: numberFinder(), options: { coerce: true } });
  expect(read()).toMatch(expected);
  expect(read(html).match(/Not what the model meant: sum/g)).toHaveLength(1);
});

test("an item of a PDF has its page, and a file that cannot be read is named and counted", async () => {
  const files = {
    "a.pdf": await pdfFile((pdf) => pdf.text("Payments").addPage().text(ledger(1))),
    "b.html": `<p><b>${ledger(1)}</b>`,
    "c.pdf": await pdfFile((pdf) => pdf.text("a"), { userPassword: "secret" }),
  };
  const [table, json] = [job(files, "out.csv"), job(files)];
  expect(await table.run()).toMatchObject({ items: 2, skipped: 1 });
  expect(parse(table.read(), { bom: true }).map((row) => row.slice(0, 3).join())).toEqual([
    "file,page,start",
    "a.pdf,2,10",
    "b.html,,0",
  ]);
  expect(table.notes).toEqual([expect.stringMatching(/c\.pdf: It is a PDF with a password/)]);
  expect(table.read(table.html)).toMatch(/with a password.*Page 1.*Payments.*Page 2<\/small><mark/s);
  await json.run({ paths: Object.keys(files).map((name) => join(json.folder, name)) });
  expect(json.lines()[0]).toMatchObject({ page: 2, quotes: [{ page: 2 }, { page: 2 }] });
  await expect(json.run({ paths: [join(json.folder, "c.pdf")] })).rejects.toThrow("with a password");
});

test("one record for each file, also after stops inside a long one", async () => {
  const files = { "a.txt": invoice(20), "b.txt": invoice(1), "c.txt": " " };
  const [whole, stopped] = [job(files), job(files)];
  const [once, again] = [invoiceFinder(), invoiceFinder()];
  const settings = { schema: INVOICE, onePerFile: true };
  expect(await whole.run({ ...settings, model: once })).toMatchObject({ items: 2, skipped: 1 });
  expect(whole.lines().map(({ value }) => value)).toEqual(
    [20, 1].map((count) => ({ number: "KX-17", total: 999, lines: payments(count) })),
  );
  for (const steps of [1, 2, Infinity]) await stopped.run({ ...settings, model: again, steps });
  expect([stopped.read(), stopped.read(stopped.html)]).toEqual([whole.read(), whole.read(whole.html)]);
  expect(again.prompts).toEqual(once.prompts);
  expect(whole.read(whole.html).match(/<mark/g)).toHaveLength(44);
  await expect(whole.run({ schema: INVOICE })).rejects.toThrow("another job");
});

test("a job that release 0.1 began goes on reading markup as text, and without its PDF", async () => {
  const text = `<p>${ledger(20)}`;
  const { run, folder, out, lines } = job({ "a.txt": text });
  await run({ steps: 2 });
  // That release would have written the same for a.html, but for the name.
  const page = join(folder, "a.html");
  renameSync(join(folder, "a.txt"), page);
  writeFileSync(join(folder, "b.pdf"), await pdfFile((pdf) => pdf.text(ledger(1))));
  writeFileSync(out, readFileSync(out, "utf8").replaceAll("a.txt", "a.html"));
  const fingerprint = new Fingerprint("line");
  fingerprint.add({ number: 1, content: text });
  fingerprint.add({ number: 1, content: "" });
  const jobFile = await JobFile.lock(out);
  await jobFile.write({ ...(await jobFile.read()), input: digestOf([[page, fingerprint.digest]]) });
  await jobFile.unlock();

  expect(await run()).toMatchObject({ total: text.length, skipped: 1 });
  expect(lines().map(({ value }) => value)).toEqual(payments(20));
});
