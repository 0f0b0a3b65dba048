import { isUtf8 } from "node:buffer";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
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

/** Splits before decoding, so that bad bytes spoil only their line. */
export async function* splitLines(chunks: Chunks, maxBytes = Infinity): AsyncGenerator<Line> {
  const input = Readable.from(asLatin1(chunks));
  let number = 0;
  try {
    for await (const line of createInterface({ input, crlfDelay: Infinity })) {
      number++;
      const bytes = Buffer.from(line, "latin1");
      const text = bytes.toString().trim();
      if (bytes.length > maxBytes)
        yield { number, fault: `The line has ${bytes.length} bytes, and the limit is ${maxBytes}.` };
      else if (!isUtf8(bytes)) yield { number, fault: NOT_UTF8 };
      else if (text !== "") yield { number, text };
    }
  } finally {
    // Otherwise it would read on after a reader has stopped early, and fail on the closed file.
    input
      .removeAllListeners("error")
      .on("error", () => {})
      .destroy();
  }
}

async function* asUtf8(file: TextFile): AsyncGenerator<Buffer> {
  if (file.encoding === "utf-8") yield* file.bytes();
  else for await (const text of file.text()) yield Buffer.from(text);
}

/** A character for each byte. `\r\r\n`, from a file that was converted twice, becomes one line ending. */
async function* asLatin1(chunks: Chunks): AsyncGenerator<string> {
  let returns = "";
  for await (const chunk of chunks) {
    const text = returns + chunk.toString("latin1");
    returns = text.slice(text.search(/\r*$/));
    yield text.slice(0, text.length - returns.length).replace(/\r+\n/g, "\n");
  }
}
