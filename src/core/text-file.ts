import { createReadStream } from "node:fs";
import { type FileHandle, open, readFile, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { InputFileError, reasonOf } from "./errors.ts";
import { isJsonArray, itemsAsLines } from "./json-array.ts";

/** A line that is not blank, without its ending. `number` counts blank ones too, as an editor does. */
export type Line = { readonly number: number } & ({ readonly text: string } | { readonly fault: string });

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const UTF8_MARK = Buffer.from("\ufeff");
const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);
const CHUNK_BYTES = 2 ** 16;

const utf8 = new TextDecoder("utf-8", { fatal: true });

export const NOT_UTF8 = "The line is not valid UTF-8. Save the file in that encoding.";

/** The encoding that a byte-order mark names. */
function markedEncoding([first, second, third]: Uint8Array): string | undefined {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  return first === 0xef && second === 0xbb && third === 0xbf ? "utf-8" : undefined;
}

/** How every command turns bytes into text. Throws on bytes that the encoding does not allow. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(markedEncoding(bytes), { fatal: true }).decode(bytes);
}

export async function readStandardInput(): Promise<string> {
  try {
    return decodeText(await buffer(process.stdin));
  } catch (cause) {
    throw unreadable("the standard input", cause);
  }
}

export async function readTextFile(path: string): Promise<string> {
  try {
    return decodeText(await readFile(path));
  } catch (cause) {
    throw unreadable(path, cause);
  }
}

/** False also for a missing file and for a pipe, which is not read. */
export async function fileStartsWith(path: string, start: string): Promise<boolean> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  return (await text(createReadStream(path, { end: start.length - 1 })).catch(() => "")) === start;
}

/** A file, plain or gzipped, that can be read more than once and is never held in memory. */
export class TextFile {
  /** That of the byte-order mark, or else the one that was given, or else UTF-8. */
  readonly encoding: string;
  readonly hasMark: boolean;

  private constructor(
    readonly path: string,
    private readonly file: FileHandle,
    /** The first bytes, unzipped. */
    readonly start: Buffer,
    encoding: string | undefined,
  ) {
    const marked = markedEncoding(start);
    this.hasMark = marked !== undefined;
    this.encoding = new TextDecoder(marked ?? encoding).encoding;
  }

  /** `-` is the standard input. That, or any other pipe, is first copied to a temporary file. */
  static async open(path: string, encoding?: string): Promise<TextFile> {
    let file: FileHandle | undefined;
    const name = path === "-" ? "the standard input" : path;
    try {
      if (path === "-") file = await spool(process.stdin);
      else file = (await stat(path)).isFile() ? await open(path) : await spool(createReadStream(path));
      return new TextFile(name, file, await firstChunk(unzipped(file)), encoding);
    } catch (cause) {
      await file?.close();
      throw unreadable(name, cause);
    }
  }

  async *bytes(): AsyncGenerator<Buffer> {
    try {
      yield* unzipped(this.file);
    } catch (cause) {
      throw unreadable(this.path, cause);
    }
  }

  /** The text in pieces, without the byte-order mark. Bytes of another encoding are an error that names `--encoding`. */
  async *text(): AsyncGenerator<string> {
    const decoder = new TextDecoder(this.encoding, { fatal: true });
    try {
      for await (const chunk of this.bytes()) yield decoder.decode(chunk, { stream: true });
      yield decoder.decode();
    } catch (cause) {
      throw cause instanceof InputFileError ? cause : this.wrongEncoding(cause);
    }
  }

  wrongEncoding(cause?: unknown): InputFileError {
    const advice = this.hasMark
      ? "although its byte-order mark says so"
      : "so name its encoding, as in --encoding windows-1252, or save it as UTF-8";
    return unreadable(this.path, `It is not valid ${this.encoding}, ${advice}.`, cause);
  }

  close(): Promise<void> {
    return this.file.close();
  }
}

/** JSON Lines or a JSON array. An array's item is a line. */
export class LinesFile {
  constructor(private readonly file: TextFile) {}

  static async open(path: string): Promise<LinesFile> {
    return new LinesFile(await TextFile.open(path));
  }

  async *lines(mostBytes?: number): AsyncGenerator<Line> {
    try {
      const isArray = await isJsonArray(this.#asUtf8());
      yield* splitLines(isArray ? itemsAsLines(this.#asUtf8()) : this.#asUtf8(), mostBytes);
    } catch (cause) {
      throw cause instanceof InputFileError ? cause : unreadable(this.file.path, cause);
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }

  /** Without the byte-order mark. UTF-8 passes undecoded, so that bad bytes spoil only their line. */
  async *#asUtf8(): AsyncGenerator<Buffer> {
    if (this.file.encoding !== "utf-8") {
      for await (const text of this.file.text()) yield Buffer.from(text);
      return;
    }
    let skipped = this.file.hasMark ? UTF8_MARK.length : 0;
    for await (const chunk of this.file.bytes()) {
      yield chunk.subarray(skipped);
      skipped = 0;
    }
  }
}

async function* unzipped(file: FileHandle): AsyncGenerator<Buffer> {
  const { buffer: start } = await file.read(Buffer.alloc(GZIP_MAGIC.length), { position: 0 });
  const chunks = readChunks(file);
  // A failure in the pipeline reaches the reader of its last stream.
  yield* start.equals(GZIP_MAGIC) ? pipeline(chunks, createGunzip(), () => {}) : chunks;
}

async function firstChunk(chunks: AsyncIterable<Buffer>): Promise<Buffer> {
  for await (const chunk of chunks) return chunk;
  return Buffer.alloc(0);
}

/** Reads by position, because a stream would close the file when its reader stops early. */
export async function* readChunks(file: FileHandle, start = 0, end = Infinity): AsyncGenerator<Buffer> {
  for (let position = start; position < end; ) {
    const room = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, end - position));
    const { buffer: chunk, bytesRead } = await file.read(room, { position });
    if (bytesRead === 0) return;
    position += bytesRead;
    yield chunk.subarray(0, bytesRead);
  }
}

/** Splits before decoding, so that bad bytes spoil only their line, and an oversized line is not buffered. */
export async function* splitLines(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  mostBytes = Number.POSITIVE_INFINITY,
): AsyncGenerator<Line> {
  let parts: Buffer[] = [];
  let size = 0;
  let number = 0;

  function add(part: Buffer): void {
    size += part.length;
    if (size <= mostBytes) parts.push(part);
  }

  function* endLine(): Generator<Line> {
    number++;
    const content =
      size > mostBytes
        ? { fault: `The line has ${size} bytes, and the limit is ${mostBytes}.` }
        : decodeLine(Buffer.concat(parts));
    parts = [];
    size = 0;
    if ("fault" in content || content.text !== "") yield { number, ...content };
  }

  // Returns before a newline belong to it, and each of any others ends a line. They wait for the next byte.
  let returns = 0;
  for await (const chunk of chunks) {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte !== NEWLINE && byte !== RETURN) {
        for (; returns > 0; returns--) yield* endLine();
        continue;
      }
      add(chunk.subarray(start, at));
      start = at + 1;
      returns = byte === RETURN ? returns + 1 : 0;
      if (byte === NEWLINE) yield* endLine();
    }
    add(chunk.subarray(start));
  }
  yield* endLine();
}

function decodeLine(bytes: Uint8Array): { text: string } | { fault: string } {
  try {
    return { text: utf8.decode(bytes).trim() };
  } catch {
    return { fault: NOT_UTF8 };
  }
}

/** Copies to a temporary file that is unlinked as soon as it is open, so a killed process leaves nothing. */
async function spool(chunks: AsyncIterable<Buffer>): Promise<FileHandle> {
  // It has no folder of its own, which Windows could not remove while the file is open.
  const path = join(tmpdir(), `surecall-${crypto.randomUUID()}`);
  const copy = await open(path, "ax+", 0o600);
  try {
    await unlink(path);
    for await (const chunk of chunks) await copy.appendFile(chunk);
    return copy;
  } catch (error) {
    await copy.close();
    throw error;
  }
}

export function unreadable(path: string, reason: unknown, cause = reason): InputFileError {
  return new InputFileError(`Cannot read ${path}: ${reasonOf(reason)}`, { cause });
}
