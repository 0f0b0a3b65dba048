import fc from "fast-check";
import { expect, test } from "vitest";
import { piecesOf } from "../../src/extract/pieces.ts";
import { extract } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const QUOTED = { type: "string", "x-quote": true };
const objectOf = (properties: object) => ({ type: "object", properties, required: Object.keys(properties) });

/** A model that makes no mistake: it gives each match in the text that it is shown. */
const reader = (record: RegExp, convert = (groups: Record<string, string>): object => ({ ...groups })) =>
  scriptedModel((prompt) => ({
    output: [...prompt.matchAll(record)].map(({ groups = {} }) => convert(groups)),
  }));

const LAYOUTS = [
  {
    write: (who: string, sum: number) => `${who} paid ${sum}.`,
    read: /(?<who>Anna|Bo|Cem) paid (?<sum>\d+)/g,
  },
  {
    write: (who: string, sum: number) => `${sum} from ${who}.`,
    read: /(?<sum>\d+) from (?<who>Anna|Bo|Cem)/g,
  },
  {
    write: (who: string, sum: number) => `Name: ${who}\nSum paid: ${sum}\n`,
    read: /Name: (?<who>\w+)\nSum paid: (?<sum>\d+)/g,
  },
  {
    write: (who: string, sum: number) => `${who}付了${sum}元。`,
    read: /(?<who>Anna|Bo|Cem)付了(?<sum>\d+)/g,
  },
];

test("a ledger whose names and sums recur gives its exact list, each item at its own place", async () => {
  const rows = fc.array(fc.tuple(fc.constantFrom("Anna", "Bo", "Cem"), fc.constantFrom(12, 120, 7)), {
    minLength: 20,
    maxLength: 40,
  });
  const property = fc.asyncProperty(
    rows,
    fc.constantFrom(...LAYOUTS),
    fc.constantFrom("\n", " ", "\r\n\r\n"),
    fc.integer({ min: 200, max: 320 }),
    async (rows, { write, read }, between, pieceTokens) => {
      const text = rows.map(([who, sum]) => write(who, sum)).join(between);
      const options = { pieceTokens, overlapTokens: 50, onWarning: expect.unreachable };

      const quoted = await extract(text, objectOf({ who: QUOTED, sum: QUOTED }), {
        ...options,
        model: reader(read),
      });
      const places = [...text.matchAll(new RegExp(read, "gd"))].map(({ indices }) => [
        indices?.groups?.who,
        indices?.groups?.sum,
      ]);
      expect(quoted.map(({ quotes }) => quotes.map(({ start, end }) => [start, end]))).toEqual(places);

      const model = reader(read, ({ who, sum }) => ({ who, sum: Number(sum) }));
      const plain = await extract(text, objectOf({ who: { type: "string" }, sum: { type: "integer" } }), {
        ...options,
        model,
      });
      expect(plain.map(({ value }) => value)).toEqual(rows.map(([who, sum]) => ({ who, sum })));
    },
  );
  await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 10) });
});

test("records that share a name both point at it", async () => {
  const output = ["12", "15"].map((sum) => ({ who: "Anna", sum }));
  const items = await extract("Anna paid 12 and 15. Anna left.", objectOf({ who: QUOTED, sum: QUOTED }), {
    model: scriptedModel([{ output }]),
  });
  expect(items.map(({ quotes }) => quotes.map(({ start }) => start))).toEqual([
    [0, 10],
    [0, 17],
  ]);
});

test("each mention in a text without spaces is an item", async () => {
  const items = await extract("先喝绿茶再喝绿茶。最后：绿茶，一杯。", objectOf({ tea: QUOTED }), {
    model: reader(/(?<tea>绿茶)/g),
  });
  expect(items.map(({ quotes }) => quotes[0].start)).toEqual([2, 6, 12]);
});

const TABLES = [
  ["| Part | 2026 |\n|---|--:|\n", (row: number) => `| P${row} | ${row} |\n`],
  ["Part\tStock\r\n", (row: number) => `P${row}\t${row}\r\n`],
  ["Part,Note,Stock\n", (row: number) => `P${row},"big, red",${row}\n`],
] as const;

test.each(TABLES)(
  "every piece of the table %j is shown its header, and the text after it is not",
  async (header, row) => {
    const rows = Array.from({ length: 40 }, (_, index) => row(index)).join("");
    const text = `Stock, as counted.\n\n${header}${rows}\n${"That is all, we hope.\n".repeat(20)}`;
    const model = reader(/\b(?<part>P\d+|Part)\b/g);
    const items = await extract(text, objectOf({ part: QUOTED }), { model, pieceTokens: 160 });
    expect(items.map(({ quotes: [{ start, end }] }) => text.slice(start, end))).toEqual(
      text.match(/\bP\d+|Part/g),
    );
    expect(model.prompts.filter((prompt) => /P\d/.test(prompt)).length).toBeGreaterThan(1);
    for (const prompt of model.prompts) expect(prompt.includes(header)).toBe(/P\d|Part/.test(prompt));

    // A job that resumes in the middle of the table still knows its header.
    const size = { tokens: 160, overlap: 20, countTokens: (each: string) => each.length };
    const { value } = await piecesOf(text.match(/.{1,9}/gs) ?? [], size, text.indexOf(row(30))).next();
    expect(value.header).toEqual({ text: header, start: text.indexOf(header) });
  },
);
