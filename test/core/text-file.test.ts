import { join } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, it } from "vitest";
import { jsonLines, type Line, splitLines } from "../../src/core/lines.ts";
import { decodeText, TextFile } from "../../src/core/text-file.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

async function linesOf(bytes: Buffer, chunkSize: number, mostBytes?: number) {
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunkSize) chunks.push(bytes.subarray(at, at + chunkSize));
  const lines: Line[] = [];
  for await (const line of splitLines(chunks, mostBytes)) lines.push(line);
  return lines;
}

it("reads the same lines however they were saved, and wherever the chunks end", async () => {
  const texts = fc.array(fc.constantFrom("", "a", '"é🦜"', '"a\u2028b"'));
  const saving = fc.tuple(
    fc.constantFrom("", "\ufeff"),
    fc.constantFrom("\n", "\r\n", " \r\r\n", "\r"),
    fc.boolean(),
  );
  await fc.assert(
    fc.asyncProperty(
      texts,
      saving,
      fc.integer({ min: 1, max: 9 }),
      async (lines, [mark, ending, last], size) => {
        const bytes = Buffer.from(mark + lines.join(ending) + (last ? ending : ""));
        const numbered = lines.map((text, index) => ({ number: index + 1, text }));
        expect(await linesOf(bytes, size)).toEqual(numbered.filter(({ text }) => text));
      },
    ),
    { seed: 1 },
  );
});

it("loses only the line that is too long or not UTF-8", async () => {
  expect(await linesOf(Buffer.from("12345\n123456\ncafé\nend", "latin1"), 2, 5)).toEqual([
    { number: 1, text: "12345" },
    { number: 2, fault: "The line has 6 bytes, and the limit is 5." },
    { number: 3, fault: expect.stringContaining("UTF-8") },
    { number: 4, text: "end" },
  ]);
});

async function read(content: string | Buffer): Promise<Line[]> {
  const file = await TextFile.open(join(temporaryFolder({ rows: content }), "rows"));
  const lines: Line[] = [];
  try {
    for await (const line of jsonLines(file)) lines.push(line);
    return lines;
  } finally {
    await file.close();
  }
}

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

it.each<[string, (text: string) => Buffer]>([
  ["UTF-8 with a mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", utf16],
  ["UTF-16BE", (text) => utf16(text).swap16()],
  ["gzipped UTF-16", (text) => gzipSync(utf16(text))],
])("reads lines and arrays in %s", async (_, save) => {
  // U+0A0D holds the bytes of both line endings, and the long row spans chunks.
  const rows = [{ a: 'é\u0a0d "],\\' }, { b: "🦜".repeat(20_000) }, { c: [{}, [1, 2]] }];
  const lines = rows.map((row) => JSON.stringify(row)).join("\r\n");
  for (const text of [
    lines,
    JSON.stringify(rows),
    `${JSON.stringify(rows, null, 2)}\n`.replaceAll("\n", "\r\n"),
  ]) {
    const found = (await read(save(text))).map((line) => [line.number, JSON.parse(Object(line).text)]);
    expect(found).toEqual(rows.map((row, index) => [index + 1, row]));
  }
});

it("decodes a whole file by its mark", () => {
  expect([utf16("é"), utf16("é").swap16(), Buffer.from("\ufeffé")].map(decodeText)).toEqual(["é", "é", "é"]);
});

it("takes lines for lines though the first is an array, and refuses a file that is cut short", async () => {
  expect(await read('[{"a":1}]\n{"b":2}')).toMatchObject([{ text: '[{"a":1}]' }, { text: '{"b":2}' }]);
  expect(await read(" [ ] ")).toEqual([]);
  await expect(read('[{"a":1},\n{"b"')).rejects.toThrow("array that never closes");
  await expect(read(utf16("{}").subarray(0, -1))).rejects.toThrow("utf-16le");
});

it("reads no further than its reader, who may stop early and close the file", async () => {
  let chunksRead = 0;
  async function* endless() {
    for (; ; chunksRead++) yield await setImmediate(Buffer.from("{}\n".repeat(1000)));
  }
  for await (const { number } of splitLines(endless())) if (number === 5000) break;
  await setTimeout(50);
  expect(chunksRead).toBeLessThan(30);
});

it("keeps only the length of a line that is longer than any string", async () => {
  const chunk = Buffer.alloc(2 ** 20, "x");
  const lines: Line[] = [];
  for await (const line of splitLines([...Array(520).fill(chunk), Buffer.from("\nnext")], 100))
    lines.push(line);
  expect(lines).toEqual([
    { number: 1, fault: `The line has ${520 * 2 ** 20} bytes, and the limit is 100.` },
    { number: 2, text: "next" },
  ]);
});
