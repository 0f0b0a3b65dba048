import { NoTextError } from "./section.ts";

export type DocumentKind = "text" | "pdf" | "word" | "html" | "mail";

export interface FileStart {
  readonly name: string;
  readonly start: Buffer;
  /** The same bytes as text. */
  readonly startText: string;
  readonly encoding: string;
}

const HTML_START = /^\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype html|html|head|body)[\s>]/is;
const HEADER_BLOCK = /^(?:[\w-]+:.*\r?\n(?:[ \t].*\r?\n)*)+/;
/** A memo starts with "From:" and "To:" too, but only a program writes these. */
const MAIL_HEADER = /^(mime-version|message-id|received):/im;
const COMPOUND_FILE = "\xd0\xcf\x11\xe0";
const PICTURE = /^(\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP)/s;

/** By the content where that tells, since names mislead and a pipe has none. It throws for a kind with no reader. */
export function kindOf({ name, start, startText, encoding }: FileStart): DocumentKind {
  const magic = start.toString("latin1", 0, 1024);
  const extension = /\.(\w+)(\.gz)?$/.exec(name.toLowerCase())?.[1] ?? "";
  // Some programs write a few bytes before a PDF's signature.
  if (magic.startsWith("%PDF-") || (extension === "pdf" && magic.includes("%PDF-"))) return "pdf";
  if (magic.startsWith("PK\x03\x04")) return "word";
  if (magic.startsWith(COMPOUND_FILE)) {
    throw new NoTextError(
      "It is an Office file with a password, or in an old format such as .doc or .msg. " +
        "Save it as .docx, .eml or PDF, with no password.",
    );
  }
  if (magic.startsWith("{\\rtf")) throw new NoTextError("It is RTF. Save it as .docx or PDF.");
  if (PICTURE.test(magic))
    throw new NoTextError("It is a picture. Make a PDF with text of it, with an OCR program.");
  if (holdsNul({ start, encoding })) {
    throw new NoTextError(
      "It holds NUL bytes, so it is not text. For UTF-16 without a byte-order mark, give --encoding utf-16le.",
    );
  }
  if (["txt", "md"].includes(extension)) return "text";
  const headers = HEADER_BLOCK.exec(startText)?.[0] ?? "";
  if (["eml", "mht", "mhtml"].includes(extension) || MAIL_HEADER.test(headers)) return "mail";
  if (["html", "htm", "xhtml"].includes(extension) || HTML_START.test(startText.slice(0, 1024)))
    return "html";
  if (["pdf", "docx"].includes(extension)) {
    throw new NoTextError(
      `It is named .${extension}, but is ${start.length === 0 ? "empty" : "no such file"}.`,
    );
  }
  return "text";
}

export function holdsNul({ start, encoding }: Pick<FileStart, "start" | "encoding">): boolean {
  return !encoding.startsWith("utf-16") && start.includes(0);
}
