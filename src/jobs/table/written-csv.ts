import type { FileHandle } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { readChunks } from "../../core/text-file.ts";
import { encode } from "./csv-writer.ts";
import { parseCsv } from "./parse-csv.ts";
import type { CsvStyle, TableRow } from "./table.ts";

/** What a `CsvWriter` wrote before it was stopped, at any byte. */
export interface WrittenCsv {
  /** The length of the head and the complete rows. */
  readonly wholeBytes: number;
  /** The complete rows, numbered from 1 below the header. */
  readonly rows: AsyncIterable<TableRow>;
  /** The start of a row that was not finished. */
  readonly torn: Buffer;
}

/** Returns undefined if the file does not start with `head`, or with as much of it as the file holds. */
export async function readWrittenCsv(
  file: FileHandle,
  head: Buffer,
  style: CsvStyle,
): Promise<WrittenCsv | undefined> {
  const start = await buffer(readChunks(file, 0, head.length));
  const isHeadWhole = start.equals(head);
  if (!isHeadWhole) {
    if (!startAlike(withoutPadding(start), head)) return undefined;
    for await (const chunk of readChunks(file, head.length)) if (chunk.some(Boolean)) return undefined;
  }
  const wholeBytes = isHeadWhole ? await endOfLastRow(file, head.length, style) : 0;

  async function* text(): AsyncGenerator<string> {
    const decoder = new TextDecoder(style.encoding, { ignoreBOM: true });
    for await (const chunk of readChunks(file, head.length, wholeBytes))
      yield decoder.decode(chunk, { stream: true });
  }
  const torn = isHeadWhole ? withoutPadding(await buffer(readChunks(file, wholeBytes))) : Buffer.alloc(0);
  return { wholeBytes, rows: parseCsv(text(), style.delimiter), torn };
}

/** Whether the shorter is the start of the longer. */
export function startAlike(one: Buffer, other: Buffer): boolean {
  return one.subarray(0, other.length).equals(other.subarray(0, one.length));
}

/** After a power cut, a file may end in zeros that stand for what was never stored. */
function withoutPadding(bytes: Buffer): Buffer {
  return bytes.subarray(0, bytes.findLastIndex((byte) => byte !== 0) + 1);
}

/** The writer's quotes come in pairs, so a line break ends a row if an even number of them is before it. */
async function endOfLastRow(file: FileHandle, start: number, style: CsvStyle): Promise<number> {
  const [quoteBytes, endBytes] = ['"', style.newline.slice(-1)].map((text) => encode(text, style));
  const width = quoteBytes.length;
  const [quote, lineEnd] = [quoteBytes, endBytes].map((bytes) => bytes.readUIntLE(0, width));
  let isQuoted = false;
  let position = start;
  let end = start;
  for await (const chunk of readChunks(file, start)) {
    for (let at = 0; at + width <= chunk.length; at += width) {
      const unit = chunk.readUIntLE(at, width);
      if (unit === quote) isQuoted = !isQuoted;
      else if (unit === lineEnd && !isQuoted) end = position + at + width;
    }
    position += chunk.length;
  }
  return end;
}
