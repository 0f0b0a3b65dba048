import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { fileIdentity } from "../../core/file-identity.ts";
import { fileStartsWith, TextFile, unreadable } from "../../core/text-file.ts";
import { Fingerprint } from "../../jobs/fingerprint.ts";
import { PAGE_START } from "./review-file.ts";

const NOT_TEXT =
  "It is a PDF or holds NUL bytes, so it is not text. Convert a PDF or a Word file to text first. " +
  "For UTF-16 without a byte-order mark, give --encoding utf-16le.";

/** A text file that has been read through once, so that a fault in it shows before the model is loaded. */
export class Document {
  /** In UTF-16 units, as offsets count. */
  length = 0;
  readonly #fingerprint = new Fingerprint("line");

  private constructor(
    readonly name: string,
    private readonly encoding: string | undefined,
    /** The copy of a pipe, which cannot be opened again. */
    private readonly copy: TextFile | undefined,
  ) {}

  /** Undefined for a file that is not text. */
  static async open(path: string, encoding: string | undefined): Promise<Document | undefined> {
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const file = await TextFile.open(path, encoding);
    const document = new Document(path, encoding, isFile ? undefined : file);
    try {
      if (!isText(file)) return undefined;
      for await (const chunk of numbered(file.text())) {
        document.#fingerprint.add(chunk);
        document.length += chunk.content.length;
      }
      return document;
    } finally {
      if (isFile) await file.close();
    }
  }

  get digest(): string {
    return this.#fingerprint.digest;
  }

  /** The text in chunks. It throws where the file has changed since it was opened. */
  async *text(): AsyncGenerator<string> {
    const file = this.copy ?? (await TextFile.open(this.name, this.encoding));
    try {
      for await (const { content } of this.#fingerprint.unchanged(numbered(file.text()), (each) => each)) {
        yield content;
      }
    } finally {
      if (!this.copy) await file.close();
    }
  }

  async close(): Promise<void> {
    await this.copy?.close();
  }
}

export interface DocumentOptions {
  readonly encoding?: string | undefined;
  /** The job's own files, which may lie in a folder that it reads. */
  readonly own: readonly string[];
  readonly note: (text: string) => void;
}

/** The named files, and the text files in the named folders in the order of their names. Each comes once. */
export async function openDocuments(
  paths: readonly string[],
  { encoding, own, note }: DocumentOptions,
): Promise<Document[]> {
  const documents: Document[] = [];
  const ownFiles = new Set(await Promise.all(own.map(fileIdentity)));
  const seen = new Set<string>();
  for (const given of paths) {
    const isFolder = (await stat(given).catch(() => undefined))?.isDirectory();
    for (const path of isFolder ? await filesIn(given) : [given]) {
      const identity = await fileIdentity(path);
      if (
        seen.has(identity) ||
        (isFolder && (ownFiles.has(identity) || (await fileStartsWith(path, PAGE_START))))
      )
        continue;
      seen.add(identity);
      const document = await Document.open(path, encoding);
      if (document) documents.push(document);
      else if (isFolder) note(`${path} is not text, and is left out.`);
      else throw unreadable(path, NOT_TEXT);
    }
  }
  if (documents.length === 0) throw unreadable(paths.join(", "), "There is no text file.");
  return documents;
}

/** Hidden files and links to folders are passed over. */
async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((cause) => {
    throw unreadable(folder, cause);
  });
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (entry.name.startsWith(".")) continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await filesIn(path)));
    else if ((await stat(path).catch(() => undefined))?.isFile()) files.push(path);
  }
  return files;
}

function isText({ start, encoding }: TextFile): boolean {
  return encoding.startsWith("utf-16") || !(start.includes(0) || start.subarray(0, 5).toString() === "%PDF-");
}

/** Each chunk with the number of the line that it starts in. */
async function* numbered(chunks: AsyncIterable<string>): AsyncGenerator<{ number: number; content: string }> {
  let number = 1;
  for await (const content of chunks) {
    yield { number, content };
    number += content.split("\n").length - 1;
  }
}
