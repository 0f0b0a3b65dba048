import fc from "fast-check";
import { expect, test } from "vitest";
import { readWords } from "../../../src/generator/quoted-values/phrases.ts";

const now = "2026-03-10T10:00[Europe/Oslo]";

test.each([
  ["1.234,50 €", "1234.5"],
  ["$1,200", "1200"],
  ["twelve hundred", "1200"],
  ["one hundred twenty-three thousand and four", "123004"],
  ["two dozen", "24"],
  ["half a million", "500000"],
  ["$1.2 million", "1200000"],
  ["$5m", "5000000"],
  ["5m", "5"],
  ["-$5.20", "-5.2"],
  ["12.50-", "-12.5"],
  ["12,-", "12"],
  ["9007199254740993", "9007199254740993"],
])("%s is the number %s", async (words, json) => {
  expect(await readWords(words, "number", {})).toEqual({ json });
});

test.each([
  ["date", "3. März 2026", {}, "2026-03-03", false],
  ["date", "04/02/26", { locale: "en-US" }, "2026-04-02", false],
  ["date", "übermorgen", { now, locale: "de" }, "2026-03-12", false],
  ["date", "Friday", { now }, "2026-03-13", false],
  ["date", "last Friday", { now }, "2026-03-06", false],
  ["date", "Monday", { now }, "2026-03-16", true],
  ["date", "3 April", { now }, "2026-04-03", true],
  ["date", "tomorrow", { now: "2026-03-10T23:30-08:00" }, "2026-03-11", false],
  ["date-time", "tomorrow at 5", { now }, "2026-03-11T05:00:00+01:00", true],
  ["date-time", "tomorrow at five pm", { now }, "2026-03-11T17:00:00+01:00", false],
  ["date-time", "1 July 2026, 9:30 am", { now }, "2026-07-01T09:30:00+02:00", false],
  ["date-time", "9am", { now }, "2026-03-11T09:00:00+01:00", true],
  ["date-time", "3 March 2026 17:30", {}, "2026-03-03T17:30:00Z", true],
  ["date-time", "3 March 2026 17:30 EST", {}, "2026-03-03T17:30:00-05:00", false],
  ["time", "noon", { now }, "12:00:00+01:00", false],
] as const)("the %s %s with %j is %s", async (kind, words, options, value, isFilledIn) => {
  expect(await readWords(words, kind, options)).toEqual({ json: `"${value}"`, isFilledIn });
});

test.each([
  ["number", "1.234", "`locale`"],
  ["number", "10-20", "more than one"],
  ["number", "twelve fifty", "not a plain number"],
  ["number", "twenty-first", "not a plain number"],
  ["number", "two and a half", "not a plain number"],
  ["number", "3万", "not a plain number"],
  ["number", "(1,200)", "1200 or -1200"],
  ["number", "order PO-5521", "a code"],
  ["number", "INV/77", "a code"],
  ["number", "some", "not a number"],
  ["date", "04/02/2026", "`locale`"],
  ["date", "17.08.27", "`locale`"],
  ["date", "tomorrow", "`now`"],
  ["date", "3 March", "`now`"],
  ["date", "March 2026", "no day"],
  ["date", "31 February 2026", "not a plain date"],
  ["date", "Monday, 3 March 2026", "another day of the week"],
  ["date", "3 March 2026 to 5 March 2026", "more than one"],
  ["time", "morning", "no hour"],
] as const)("the %s %s is in doubt", async (kind, words, doubt) => {
  expect((await readWords(words, kind, {})).doubt).toContain(doubt);
});

test("what a locale writes is read back with it, and without it is never misread", async () => {
  const locales = fc.constantFrom("en-US", "en-GB", "en-IN", "de", "de-CH", "fr", "es", "it", "nl", "pt-BR");
  const days = fc.date({ min: new Date("1970-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
  const months = fc.constantFrom("numeric", "long");
  const property = fc.asyncProperty(
    locales,
    fc.integer(),
    days,
    months,
    async (locale, cents, day, month) => {
      const format = { year: "numeric", month, day: "numeric", timeZone: "UTC" } as const;
      const whole = Math.trunc(cents / 10_000) || 1;
      for (const [kind, words, value] of [
        ["number", (cents / 100).toLocaleString(locale, { style: "currency", currency: "EUR" }), cents / 100],
        ["number", whole.toLocaleString(locale), whole],
        ["date", day.toLocaleDateString(locale, format), day.toISOString().slice(0, 10)],
      ] as const) {
        const json = JSON.stringify(value);
        const [told, untold] = [await readWords(words, kind, { locale }), await readWords(words, kind, {})];
        expect([words, told.json, told.doubt]).toEqual([words, json, undefined]);
        if (untold.doubt) expect(untold.doubt).toContain("`locale`");
        else expect([words, untold.json]).toEqual([words, json]);
      }
    },
  );
  await fc.assert(property, { seed: 24, numRuns: 300 });
});
