import { expect, test } from "vitest";
import { z } from "zod";
import { extract, extractOne, NoRecordError } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { finder, INVOICE, invoice, invoiceFinder, ledger, PAYMENT, payments } from "./ledger.ts";

const WHOLE = { number: "KX-17", total: 999, lines: payments(20) };
const small = { pieceTokens: 160, overlapTokens: 40 };

test.each([
  ["one prompt", {}, 1],
  ["pieces", small, 4],
])("a document read in %s gives one record, with each line once", async (_, options, leastPrompts) => {
  const [text, model, warnings] = [invoice(20), invoiceFinder(), []];
  const onWarning = (warning) => warnings.push(warning);
  const { value, quotes, coerced } = await extractOne(text, INVOICE, { model, onWarning, ...options });
  expect([value, coerced, warnings]).toEqual([WHOLE, undefined, []]);
  expect(model.prompts.length).toBeGreaterThanOrEqual(leastPrompts);
  const quoted = Object.fromEntries(quotes.map(({ path, start, end }) => [path, text.slice(start, end)]));
  expect(quoted).toMatchObject({ "/number": "KX-17", "/lines/0/sum": "1000", "/lines/19/sum": "1019" });
});

test("a document longer than the context gives one record", async () => {
  const model = invoiceFinder({ contextSize: 2000 });
  expect((await extractOne(invoice(100), INVOICE, { model })).value).toEqual({
    ...WHOLE,
    lines: payments(100),
  });
});

test("two likely values give one record and a warning", async () => {
  const warnings = [];
  const options = { ...small, model: invoiceFinder(), onWarning: (warning) => warnings.push(warning) };
  const { value } = await extractOne(`${invoice(20)}\n${ledger(12)}\nInvoice KX-18`, INVOICE, options);
  expect(value.number).toBe("KX-17");
  expect(warnings).toEqual([expect.stringContaining("several values for number")]);
});

test.each([{}, small])("a forbidden value gives no record, and says why", async (options) => {
  const schema = {
    ...INVOICE,
    properties: { ...INVOICE.properties, total: { type: "integer", maximum: 500 } },
  };
  const result = extractOne(invoice(20), schema, { model: invoiceFinder(), ...options });
  await expect(result).rejects.toMatchObject({ problems: [{ path: "/total", meant: 999 }] });
});

test("the merged record is checked as a whole", async () => {
  const options = { ...small, model: invoiceFinder() };
  const lines = { ...INVOICE.properties.lines, maxItems: 15 };
  const schema = { ...INVOICE, properties: { ...INVOICE.properties, lines } };
  await expect(extractOne(invoice(20), schema, options)).rejects.toThrow(/lines.*15/);
  const refined = z.object({ total: z.number() }).refine(({ total }) => total < 5, "too much");
  const model = scriptedModel(() => ({ output: { total: 7 } }));
  await expect(extractOne(invoice(20), refined, { ...small, model })).rejects.toThrow("too much");
});

test("an empty text has no record", async () => {
  await expect(extractOne(" ", INVOICE, { model: invoiceFinder() })).rejects.toThrow(NoRecordError);
});

test("a quotation has its page", async () => {
  const document = { text: ledger(2, "\n"), pageStarts: [0, 18, 18] };
  const items = await extract(document, PAYMENT, { model: finder() });
  expect(items.map(({ quotes }) => quotes[0].page)).toEqual([1, 3]);
});
