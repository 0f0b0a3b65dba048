import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputFileError } from "../../core/errors.ts";
import { fileIdentity } from "../../core/file-identity.ts";
import { fileStartsWith, TextFile, unreadable } from "../../core/text-file.ts";
import { type Entry, Fingerprint } from "../../jobs/fingerprint.ts";
import { type DocumentKind, holdsNul } from "../documents/kinds.ts";
import { NoTextError, type Section } from "../documents/section.ts";
import { kindOfFile, sectionsOf } from "../documents/sections.ts";
import { PAGE_START } from "./review-file.ts";

/** A file that has been read through once, so that a fault in it shows before the model is loaded. */
export class Document {
  /** In UTF-16 units, as offsets count. */
  length = 0;
  isBlank = true;
  readonly pageStarts: number[] = [];
  /** A sentence for each page or attachment that has no text to read. */
  readonly unread: string[] = [];
  private readonly fingerprint = new Fingerprint("line");

  private constructor(
    readonly name: string,
    readonly kind: DocumentKind,
    private readonly encoding: string | undefined,
    /** The copy of a pipe, which cannot be opened again. */
    private readonly copy: TextFile | undefined,
  ) {}

  static async open(path: string, { encoding, kindOf = kindOfFile }: DocumentOptions): Promise<Document> {
    const isFile = (await stat(path).catch(() => undefined))?.isFile();
    const file = await TextFile.open(path, encoding);
    try {
      const document = new Document(path, kindOf(file), encoding, isFile ? undefined : file);
      for await (const section of numbered(sectionsOf(file, document.kind))) document.add(section);
      if (isFile) await file.close();
      return document;
    } catch (error) {
      await file.close();
      throw error;
    }
  }

  private add(section: Section & Entry): void {
    this.fingerprint.add(section);
    if (section.page) this.pageStarts.push(this.length);
    if (section.unread) this.unread.push(section.unread);
    this.length += section.text.length;
    this.isBlank &&= section.text.trim() === "";
  }

  get digest(): string {
    return this.fingerprint.digest;
  }

  /** The text in chunks. It throws where the file has changed since it was opened. */
  async *text(): AsyncGenerator<string> {
    const file = this.copy ?? (await TextFile.open(this.name, this.encoding));
    try {
      const sections = numbered(sectionsOf(file, this.kind));
      for await (const { text } of this.fingerprint.unchanged(sections, (each) => each)) yield text;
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
  readonly kindOf?: (file: TextFile) => DocumentKind;
}

export interface Opened {
  readonly documents: Document[];
  /** Why each of the other files cannot be read. */
  readonly skipped: string[];
}

/** The named files, and those in the named folders in the order of their names. Each comes once. */
export async function openDocuments(paths: readonly string[], options: DocumentOptions): Promise<Opened> {
  const opened: Opened = { documents: [], skipped: [] };
  const ownFiles = new Set(await Promise.all(options.own.map(fileIdentity)));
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
      try {
        opened.documents.push(await Document.open(path, options));
      } catch (error) {
        // A wrong path or encoding is the command's fault, and mending it would make this another job.
        if (!(error instanceof InputFileError && error.cause instanceof NoTextError)) throw error;
        opened.skipped.push(error.message);
      }
    }
  }
  return opened;
}

/** Release 0.1 left out what was not text, and read HTML and mail as they are written. */
export function kindInFirstRelease(file: TextFile): DocumentKind {
  if (!holdsNul(file) && !file.startText.startsWith("%PDF-")) return "text";
  throw unreadable(file.path, new NoTextError("The job began in a release that read only text."));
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

/** Each section with the number of the line that it starts in. */
async function* numbered(sections: AsyncIterable<Section>): AsyncGenerator<Section & Entry> {
  let number = 1;
  for await (const section of sections) {
    yield { ...section, number, content: section.text };
    number += section.text.split("\n").length - 1;
  }
}
