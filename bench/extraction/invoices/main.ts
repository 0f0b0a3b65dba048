/** Runs the invoice example, and compares its table with the right records. Its flags go on to `surecall extract`. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import { share } from "../share.ts";
import { SAMPLES } from "./samples.ts";

const FIELDS = ["seller", "invoice_number", "invoice_date", "total"];
const EXAMPLE =
  "extract examples/invoices/inbox --schema examples/invoices/invoice.json --one-per-file --locale en-GB --coerce";

const folder = mkdtempSync(join(tmpdir(), "surecall-"));
const out = join(folder, "invoices.csv");
const command = ["src/cli/main.ts", ...EXAMPLE.split(" "), "--out", out, ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, ["--import", "tsx", ...command], { stdio: "inherit" });
const rows =
  status === 0 || status === 2
    ? parse<Record<string, string>>(readFileSync(out), { bom: true, columns: true })
    : undefined;
rmSync(folder, { recursive: true });
if (!rows) process.exit(1);

// Only white space may differ, and a document with no row is wrong in every field.
const verdicts = SAMPLES.map(({ file, right }) => {
  const row = rows.find((each) => basename(each.file) === file);
  return FIELDS.map((field, index) => {
    const cell = row?.[field].replace(/\s+/g, " ");
    const isRight = typeof right[index] === "number" ? Number(cell) === right[index] : cell === right[index];
    if (!isRight) console.log(`${file}: ${field} is ${cell ?? "missing"}, not ${right[index]}`);
    return isRight;
  });
});
console.log(`\nRows: ${rows.length}`);
for (const [index, field] of FIELDS.entries())
  console.log(`${field}: ${share(verdicts.filter((each) => each[index]).length, SAMPLES.length)}`);
console.log(
  `Whole records: ${share(verdicts.filter((each) => !each.includes(false)).length, SAMPLES.length)}`,
);
