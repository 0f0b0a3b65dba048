import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { ContextOverflowError, extract } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { capped, finder, ledger, numberFinder, PAYMENT, payments, paymentsIn } from "./ledger.ts";

const values = (items) => items.map(({ value }) => value);

test("gives each item once and in its place, wherever the pieces are cut", async () => {
  const property = fc.asyncProperty(
    fc.integer({ min: 160, max: 300 }),
    fc.constantFrom(" ", "\n", "\r\n\r\n", ""),
    async (pieceTokens, between) => {
      // Without full stops, a cut falls inside an item.
      const text = between === "" ? ledger(25).replaceAll(".", "") : ledger(25, between);
      const items = await extract(text, PAYMENT, { model: finder(), pieceTokens, overlapTokens: 40 });
      expect(values(items)).toEqual(payments(25));
      for (const { value, quotes, confidence } of items) {
        expect(text.slice(quotes[0].start, quotes[1].end)).toBe(`${value.payer} paid ${value.sum}`);
        expect([quotes.map(({ path }) => path), confidence]).toEqual([["/payer", "/sum"], 1]);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 6) });
});

test("without quotations, equal values of neighbouring pieces are one", async () => {
  const schema = z.object({ payer: z.string(), sum: z.string().transform(Number) });
  const items = await extract(ledger(20), schema, { model: finder(), pieceTokens: 160, overlapTokens: 40 });
  expect(values(items)).toEqual(payments(20).map(({ payer, sum }) => ({ payer, sum: Number(sum) })));
});

test("equal items at different places all count", async () => {
  const items = await extract("Firm1é paid 5. ".repeat(6), PAYMENT, { model: finder() });
  expect(items.map(({ quotes }) => quotes[0].start)).toEqual([0, 15, 30, 45, 60, 75]);
});

test("a schema keeps its own references, and a refinement is retried", async () => {
  const tree = z.object({
    name: z.string().refine((name) => name !== "bad", "too bad"),
    get parts() {
      return z.array(tree);
    },
  });
  const good = { name: "a", parts: [{ name: "b", parts: [] }] };
  const model = scriptedModel([{ output: [{ name: "bad", parts: [] }] }, { output: [good] }]);
  expect(values(await extract("Text.", tree, { model, description: "Each tree." }))).toEqual([good]);
  expect(model.prompts[1]).toMatch(/Each tree\..*too bad/s);
});

test("a piece whose answer outgrows the context is read in parts", async () => {
  const schema = { ...PAYMENT, properties: { ...PAYMENT.properties, note: { type: "string" } } };
  const note = "A long note. Quite long, and then it goes on.";
  const model = scriptedModel(
    (prompt) => ({ output: paymentsIn(prompt).map((each) => ({ ...each, note })) }),
    { contextSize: 1800 },
  );
  const items = await extract(ledger(15), schema, { model, onWarning: expect.unreachable });
  expect(values(items)).toEqual(payments(15).map((each) => ({ ...each, note })));
  expect(model.prompts.length).toBeGreaterThan(2);
});

test("a model that repeats an item is stopped soon, and goes on from after it", async () => {
  const model = scriptedModel((prompt) => ({
    output: paymentsIn(prompt)
      .slice(0, 2)
      .flatMap((each, index) => Array(index === 0 ? 1 : 200).fill(each)),
  }));
  let tokens = 0;
  const options = { model, onToken: () => tokens++, onWarning: expect.unreachable };
  expect(values(await extract(ledger(5), PAYMENT, options))).toEqual(payments(5));
  expect(tokens).toBeLessThan(600);
});

test("items come in the order of the text, also where the model's do not", async () => {
  const model = scriptedModel((prompt) => ({ output: paymentsIn(prompt).reverse() }));
  const schema = { ...PAYMENT, properties: { ...PAYMENT.properties, payer: { type: "string" } } };
  const items = await extract(ledger(20), schema, { model, pieceTokens: 160, overlapTokens: 40 });
  expect(values(items)).toEqual(payments(20));
});

test("an item in an overlap comes once, although its words are mentioned before it", async () => {
  const text = `Firm1é is new. ${"Nothing here. ".repeat(9)}Firm1é paid 7. ${"Nothing here. ".repeat(6)}`;
  const model = scriptedModel((prompt) => ({ output: prompt.includes("paid 7") ? ["Firm1é"] : [] }));
  const items = await extract(text, PAYMENT.properties.payer, { model, pieceTokens: 165, overlapTokens: 40 });
  expect(model.prompts.filter((prompt) => prompt.includes("paid 7"))).toHaveLength(2);
  expect(items.map(({ quotes }) => quotes[0].start)).toEqual([text.indexOf("Firm1é paid")]);
});

test("of two readings that quote alike, the one that was not cut off is kept", async () => {
  const schema = { ...PAYMENT, properties: { ...PAYMENT.properties, sum: { type: "string" } } };
  for (const pieceTokens of [160, 166, 172]) {
    const text = ledger(14).replaceAll(".", "");
    const items = await extract(text, schema, { model: finder(), pieceTokens, overlapTokens: 40 });
    expect(values(items)).toEqual(payments(14));
  }
});

test("without quotations, a model that never ends leaves its whole items and a warning", async () => {
  const warnings = [];
  const model = scriptedModel(() => ({ output: Array(200).fill(payments(1)[0]) }));
  const schema = z.object({ payer: z.string(), sum: z.string() });
  const items = await extract(ledger(1), schema, { model, onWarning: (text) => warnings.push(text) });
  expect(values(items)).toEqual(payments(1));
  expect(warnings).toEqual([
    "Items from offset 0 to 17 may be missing: the model's answer did not come to an end.",
  ]);
});

test("a blank text needs no model, and bad input is refused", async () => {
  const model = scriptedModel([]);
  expect(await extract(" \n", PAYMENT, { model })).toEqual([]);
  await expect(extract(Buffer.from("a"), PAYMENT, { model })).rejects.toThrow("must be a string");
  await expect(extract("a", PAYMENT, { model, pieceTokens: 1 })).rejects.toThrow("pieceTokens");
  await expect(extract("a", PAYMENT, { model: finder({ contextSize: 300 }) })).rejects.toThrow(
    ContextOverflowError,
  );
});

test("a rejected item is reported once and in its place, and costs no other", async () => {
  const text = ledger(25);
  const rejected = [];
  const options = { pieceTokens: 160, overlapTokens: 40, onWarning: expect.unreachable };
  const items = await extract(text, capped(1003), {
    ...options,
    model: numberFinder(),
    onRejected: (item) => rejected.push(item),
  });
  expect(values(items).map(({ sum }) => sum)).toEqual([1000, 1001, 1002, 1003]);
  expect(
    rejected.map(({ start, end, problems: [{ path, meant }] }) => [text.slice(start, end), path, meant]),
  ).toEqual(
    payments(25)
      .slice(4)
      .map(({ payer, sum }) => [payer, "/sum", Number(sum)]),
  );
});

test("a rejected item costs no other where its closest value fails a refinement", async () => {
  const schema = z.object({
    payer: z.string(),
    sum: z
      .int()
      .max(1001)
      .refine((sum) => sum >= 1000),
  });
  const warnings = [];
  const items = await extract(ledger(3), schema, {
    model: numberFinder(),
    onWarning: (text) => warnings.push(text),
  });
  expect(values(items).map(({ sum }) => sum)).toEqual([1000, 1001]);
  expect(warnings).toEqual([
    'An item from offset 0 to 53 is left out: I cannot use 1002 for "sum": it must be at most 1001.',
  ]);
});

test("with coerce, only the changed item is marked", async () => {
  const items = await extract(ledger(3), capped(1001), { model: numberFinder(), coerce: true });
  expect(items.map(({ coerced }) => coerced)).toEqual([undefined, undefined, ["/sum"]]);
});
