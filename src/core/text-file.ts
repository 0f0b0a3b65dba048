import { createReadStream } from "node:fs";
import { type FileHandle, open, readFile, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import isGzip from "is-gzip";
import { InputFileError, reasonOf } from "./errors.ts";

const CHUNK_BYTES = 2 ** 16;

/** How every command turns bytes into text. Throws on bytes that the encoding does not allow. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
}

export function readStandardInput(): Promise<string> {
  return buffer(process.stdin)
    .then(decodeText)
    .catch((cause) => Promise.reject(unreadable("the standard input", cause)));
}

export function readTextFile(path: string): Promise<string> {
  return readFile(path)
    .then(decodeText)
    .catch((cause) => Promise.reject(unreadable(path, cause)));
}

/** False also for a missing file and for a pipe, which is not read. */
export async function fileStartsWith(path: string, start: string): Promise<boolean> {
  if (!(await stat(path).catch(() => undefined))?.isFile()) return false;
  return (await text(createReadStream(path, { end: start.length - 1 })).catch(() => "")) === start;
}

/** A file, plain or gzipped, that can be read more than once and is never held in memory. */
export class TextFile {
  /** The encoding that the byte-order mark names, or else the one that was given, or else UTF-8. */
  readonly encoding: string;
  readonly hasMark: boolean;
  /** `start` as text, to tell the format by. */
  readonly startText: string;

  private constructor(
    readonly path: string,
    private readonly file: FileHandle,
    /** The first bytes, unzipped. */
    readonly start: Buffer,
    encoding: string | undefined,
  ) {
    const marked = getBOMEncoding(start);
    const decoder = new TextDecoder(marked ?? encoding);
    this.hasMark = marked !== null;
    this.encoding = decoder.encoding;
    this.startText = decoder.decode(start, { stream: true });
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

async function* unzipped(file: FileHandle): AsyncGenerator<Buffer> {
  const chunks = readChunks(file);
  // A failure in the pipeline reaches the reader of its last stream.
  yield* isGzip(await firstChunk(readChunks(file))) ? pipeline(chunks, createGunzip(), () => {}) : chunks;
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
