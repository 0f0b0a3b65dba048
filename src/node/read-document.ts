import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions, ofType, type Rules } from "../core/option-rules.ts";
import { logWarning } from "../core/terminal.ts";
import { TextFile } from "../core/text-file.ts";
import type { DocumentText } from "../extract/documents/document-text.ts";
import { kindOfFile, sectionsOf } from "../extract/documents/sections.ts";

export interface ReadDocumentOptions {
  /** For text or HTML that is not UTF-8 and does not say so, such as `"windows-1252"`. */
  readonly encoding?: string | undefined;
  /** Told of each page or attachment that cannot be read. Default: `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

const RULES: Rules<ReadDocumentOptions> = { encoding: ofType("string"), onWarning: ofType("function") };

/**
 * The text of a PDF, Word, HTML, mail or text file, as `surecall extract` reads it.
 * @throws InputFileError, with the cause, for a file such as a scan or one with a password.
 * @example
 * const document = await readDocument("invoice.pdf");
 * const { value, quotes } = await extractOne(document, schema);
 */
export async function readDocument(path: string, options: ReadDocumentOptions = {}): Promise<DocumentText> {
  if (typeof path !== "string") throw new InvalidArgumentError("The document's path must be a string.");
  checkOptions(options, RULES);
  const { encoding, onWarning = logWarning } = options;
  const file = await TextFile.open(path, encoding);
  try {
    const document = { text: "", pageStarts: [] as number[] };
    for await (const { text, page, unread } of sectionsOf(file, kindOfFile(file))) {
      if (page) document.pageStarts.push(document.text.length);
      if (unread) onWarning(`A part of ${path} is left out. ${unread}`);
      document.text += text;
    }
    return document;
  } finally {
    await file.close();
  }
}
