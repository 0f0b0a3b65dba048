import { isUtf8 } from "node:buffer";
import { InputFileError } from "./errors.ts";
import { isJsonArray, itemsAsLines } from "./json-array.ts";
import { type TextFile, unreadable } from "./text-file.ts";

/** A line that is not blank, without its ending. `number` counts blank ones too, as an editor does. */
export type Line = { readonly number: number } & ({ readonly text: string } | { readonly fault: string });

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

export const NOT_UTF8 = "The line is not valid UTF-8. Save the file in that encoding.";

/** The lines of JSON Lines, or the items of a JSON array. */
export async function* jsonLines(file: TextFile, maxBytes?: number): AsyncGenerator<Line> {
  try {
    const isArray = await isJsonArray(file.startText, asUtf8(file));
    yield* splitLines(isArray ? itemsAsLines(asUtf8(file)) : asUtf8(file), maxBytes);
  } catch (cause) {
    throw cause instanceof InputFileError ? cause : unreadable(file.path, cause);
  }
}

/**
 * Splits before decoding, so that bad bytes spoil only their line. Of a line that is too long it keeps only the
 * length, which `readline` cannot do.
 */
export async function* splitLines(chunks: Chunks, maxBytes = Infinity): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let [number, length] = [0, 0];
  /** The carriage returns that were read last. */
  let returns = 0;

  function add(part: Buffer): void {
    if (part.length === 0) return;
    // Each return but the first ended a blank line.
    number += Math.max(0, returns - 1);
    returns = 0;
    length += part.length;
    if (length <= maxBytes) parts.push(part);
  }

  function* endLine(): Generator<Line> {
    const [bytes, size] = [Buffer.concat(parts), length];
    [parts, length] = [[], 0];
    number++;
    const text = bytes.toString().trim();
    if (size > maxBytes) yield { number, fault: `The line has ${size} bytes, and the limit is ${maxBytes}.` };
    else if (!isUtf8(bytes)) yield { number, fault: NOT_UTF8 };
    else if (text !== "") yield { number, text };
  }

  for await (const chunk of chunks) {
    let start = 0;
    for (const { 0: ending, index } of chunk.toString("latin1").matchAll(/\r+|\n/g)) {
      add(chunk.subarray(start, index));
      start = index + ending.length;
      // `\r\r\n`, from a file that was converted twice, is one line ending.
      if (returns === 0) yield* endLine();
      returns = ending === "\n" ? 0 : returns + ending.length;
    }
    add(chunk.subarray(start));
  }
  yield* endLine();
}

async function* asUtf8(file: TextFile): AsyncGenerator<Buffer> {
  if (file.encoding === "utf-8") yield* file.bytes();
  else for await (const text of file.text()) yield Buffer.from(text);
}
