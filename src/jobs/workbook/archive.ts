import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import type { Entry, ZipFile } from "yauzl";
import { InputFileError, reasonOf } from "../../core/errors.ts";
import { MAX_HELD_PART_BYTES, MAX_UNPACKED_WORKBOOK_BYTES, MAX_WORKBOOK_BYTES } from "../../core/limits.ts";
import { type TextFile, unreadable } from "../../core/text-file.ts";
import { parseXml, type XmlHandlers } from "./parse-xml.ts";

/** The zip file of a workbook. Its parts are unpacked only as they are read. */
export class Archive {
  private constructor(
    readonly path: string,
    private readonly zip: ZipFile,
    private readonly entries: ReadonlyMap<string, Entry>,
  ) {}

  static async open(file: TextFile): Promise<Archive> {
    const { path } = file;
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of file.bytes()) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_WORKBOOK_BYTES) throw tooLarge(path, "It has", MAX_WORKBOOK_BYTES);
    }
    const { fromBufferPromise } = await import("yauzl");
    try {
      const zip = await fromBufferPromise(Buffer.concat(chunks));
      const entries = new Map<string, Entry>();
      let unpacked = 0;
      for await (const entry of zip.eachEntry()) {
        entries.set(entry.fileName.toLowerCase(), entry);
        // The library stops at a part that is longer than it says.
        unpacked += entry.uncompressedSize;
      }
      if (unpacked > MAX_UNPACKED_WORKBOOK_BYTES)
        throw tooLarge(path, "It unpacks to", MAX_UNPACKED_WORKBOOK_BYTES);
      return new Archive(path, zip, entries);
    } catch (cause) {
      throw damaged(path, cause);
    }
  }

  has(part: string): boolean {
    return this.entries.has(part.toLowerCase());
  }

  /** Parses a part, and yields after each piece so that the caller can pass on what the handlers found. */
  async *stream(part: string, handlers: XmlHandlers): AsyncGenerator<void> {
    try {
      yield* parseXml(this.text(part), handlers);
    } catch (cause) {
      throw damaged(this.path, cause);
    }
  }

  /** Parses a part whose content the caller keeps. */
  async read(part: string, handlers: XmlHandlers): Promise<void> {
    if ((this.entries.get(part.toLowerCase())?.uncompressedSize ?? 0) > MAX_HELD_PART_BYTES)
      throw tooLarge(this.path, `Its part ${part} unpacks to`, MAX_HELD_PART_BYTES);
    for await (const _ of this.stream(part, handlers));
  }

  private async *text(part: string): AsyncGenerator<string> {
    const entry = this.entries.get(part.toLowerCase());
    if (!entry) throw new Error(`it has no ${part}`);
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    for await (const chunk of await this.zip.openReadStreamPromise(entry)) {
      decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8", { fatal: true });
      yield decoder.decode(chunk, { stream: true });
    }
  }
}

export function damaged(path: string, cause: unknown): InputFileError {
  if (cause instanceof InputFileError) return cause;
  return unreadable(path, `Save it as CSV, or as .xlsx with no password (${reasonOf(cause)}).`, cause);
}

function tooLarge(path: string, subject: string, limit: number): InputFileError {
  return unreadable(
    path,
    `${subject} over ${limit / 2 ** 20} MiB, which is too much for a workbook. Save it as CSV.`,
  );
}
