// Turns a file of any known kind into text. Each reader, with its library, loads when a file first needs it.

import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { InputFileError, reasonOf } from "../../core/errors.ts";
import { MAX_ATTACHMENT_DEPTH, MAX_DOCUMENT_BYTES } from "../../core/limits.ts";
import { type TextFile, unreadable } from "../../core/text-file.ts";
import { type DocumentKind, kindOf } from "./kinds.ts";
import { NoTextError, type Section } from "./section.ts";

const NAMES = { text: "text", pdf: "PDF", word: "Word file", html: "page", mail: "mail" };

export function kindOfFile(file: TextFile): DocumentKind {
  const { path: name, start, startText, encoding } = file;
  try {
    return kindOf({ name, start, startText, encoding });
  } catch (cause) {
    throw unreadable(name, cause);
  }
}

/** Throws an `InputFileError`. Its cause is a `NoTextError` where the fault lies in the document itself. */
export async function* sectionsOf(file: TextFile, kind: DocumentKind): AsyncGenerator<Section> {
  if (kind === "text") {
    for await (const text of file.text()) yield { text };
    return;
  }
  try {
    yield* convert(await bytesOf(file), kind, file.encoding, 0);
  } catch (cause) {
    throw cause instanceof InputFileError ? cause : unreadable(file.path, cause);
  }
}

async function bytesOf(file: TextFile): Promise<Uint8Array> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file.bytes()) {
    size += chunk.length;
    if (size > MAX_DOCUMENT_BYTES)
      throw new NoTextError(`It is over ${MAX_DOCUMENT_BYTES / 2 ** 20} MiB. Split it.`);
    chunks.push(chunk);
  }
  // PDF.js takes the memory over, so it cannot be a part of Node's shared pool.
  const bytes = new Uint8Array(size);
  chunks.reduce((offset, chunk) => offset + chunk.copy(bytes, offset), 0);
  return bytes;
}

async function* convert(
  bytes: Uint8Array,
  kind: DocumentKind,
  encoding: string,
  depth: number,
): AsyncGenerator<Section> {
  const read = await readerOf(kind);
  try {
    const result = read(bytes, encoding, depth);
    if (!(result instanceof Promise)) return yield* result;
    const text = await result;
    if (text.trim() === "") throw new NoTextError(`It is a ${NAMES[kind]} with no text.`);
    yield { text };
  } catch (cause) {
    if (cause instanceof NoTextError) throw cause;
    throw new NoTextError(`The ${NAMES[kind]} is damaged: ${reasonOf(cause)}`, { cause });
  }
}

type Reader = (
  bytes: Uint8Array,
  encoding: string,
  depth: number,
) => Promise<string> | AsyncIterable<Section>;

/** Apart from the reading, since a library that does not load is no fault of the file. */
async function readerOf(kind: DocumentKind): Promise<Reader> {
  if (kind === "pdf") return (await import("./pdf.ts")).pdfSections;
  if (kind === "word") return (await import("./word.ts")).wordText;
  if (kind === "mail") return mailSections;
  return (bytes, encoding) => textOf(bytes, kind, encoding);
}

/** A page's own `charset` counts before the encoding that was given. */
async function textOf(bytes: Uint8Array, kind: "html" | "text", given: string): Promise<string> {
  const { default: sniff } = await import("html-encoding-sniffer");
  // Node 20's own decoder takes windows-1252 for Latin-1, which has no euro sign.
  const { TextDecoder } = await import("@exodus/bytes/encoding.js");
  const encoding =
    kind === "html" ? sniff(bytes, { defaultEncoding: given }) : (getBOMEncoding(bytes) ?? given);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const advice = "Save it as UTF-8, or if it declares no encoding, name one as in --encoding windows-1252.";
    throw new NoTextError(`It is not valid ${encoding.toLowerCase()}. ${advice}`);
  }
  return kind === "html" ? (await import("./html.ts")).htmlText(text) : text;
}

/** An invoice is more often attached than written in the body. An attachment's pages are not the mail's. */
async function* mailSections(bytes: Uint8Array, encoding: string, depth: number): AsyncGenerator<Section> {
  if (depth > MAX_ATTACHMENT_DEPTH) throw new NoTextError("It lies in too many other mails.");
  const mail = await (await import("./mail.ts")).readMail(bytes);
  if (mail.text === "" && mail.attachments.length === 0) throw new NoTextError("It is a mail with no text.");
  yield { text: mail.text };
  for (const { name, bytes: content } of mail.attachments) {
    const start = Buffer.from(content.subarray(0, 2 ** 16));
    const about = (sentence: string): string => `The attachment ${name}: ${sentence}`;
    try {
      const kind = kindOf({
        name,
        start,
        startText: start.toString(),
        encoding: getBOMEncoding(start) ?? encoding,
      });
      yield { text: `\n\nAttachment: ${name}\n\n` };
      for await (const { text, unread } of convert(content, kind, encoding, depth + 1))
        yield { text, ...(unread && { unread: about(unread) }) };
    } catch (cause) {
      yield { text: "", unread: about(reasonOf(cause)) };
    }
  }
}
