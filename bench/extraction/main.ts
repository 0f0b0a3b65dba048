/** Precision and recall of `extract`, with and without `x-quote`, on a model-written and model-labelled report. */
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { parseNumber } from "../../src/cli/number-flag.ts";
import { extract, loadModel } from "../../src/index.ts";
import { share } from "./share.ts";

const { model: source, threads } = new Command("bench:extraction")
  .requiredOption("-m, --model <source>", "a tool-trained model")
  .option("--threads <count>", "CPU threads", parseNumber)
  .parse()
  .opts<{ model: string; threads?: number }>();

const read = (name: string): string => readFileSync(new URL(name, import.meta.url), "utf8");
const text = read("report.txt");
const payments: Record<string, number> = JSON.parse(read("payments.json"));

/** Lenient about spelling, so that a value which is not copied exactly can still be right. */
function labelOf({ payee, amount }: { payee: string; amount: string }): string | undefined {
  const letters = (name: string): string => name.normalize("NFD").toLowerCase().replace(/\W/g, "");
  return Object.keys(payments).find(
    (name) =>
      letters(payee).includes(letters(name)) && Number(amount.replace(/[^\d.]/g, "")) === payments[name],
  );
}

const model = await loadModel(source, { threads, contextSize: 4096 });
for (const mark of [{ "x-quote": true }, {}] as const) {
  const field = { type: "string", maxLength: 60, ...mark } as const;
  const properties = { payee: field, amount: field };
  const schema = { type: "object", properties, required: ["payee", "amount"] } as const;
  const description = "Each payment that the trust has made. Income, bids and plans do not count.";
  const values = (await extract(text, schema, { model, description })).map(({ value }) => value);
  const right = new Set(values.flatMap((value) => labelOf(value) ?? [])).size;
  const strings = values.flatMap(({ payee, amount }) => [payee, amount]);
  console.log(`\n${"x-quote" in mark ? "With" : "Without"} x-quote`);
  console.log(`Precision: ${share(right, values.length)}`);
  console.log(`Recall: ${share(right, Object.keys(payments).length)}`);
  console.log(
    `Excerpts: ${strings.filter((each) => text.includes(each)).length} of ${strings.length} values`,
  );
  console.log("Wrong:", JSON.stringify(values.filter((value) => !labelOf(value))));
}
await model.dispose();
