import { TextDecoder } from "@exodus/bytes/encoding.js";
import PostalMime, { type Attachment, decodeWords } from "postal-mime";
import { htmlText } from "./html.ts";

const [LF, CR] = [0x0a, 0x0d];
const SHOWN_HEADERS = ["From", "To", "Cc", "Date", "Subject"];

export interface Mail {
  /** The headers that a reader sees, and the body. */
  readonly text: string;
  readonly attachments: readonly { readonly name: string; readonly bytes: Uint8Array }[];
}

export async function readMail(bytes: Uint8Array): Promise<Mail> {
  // The parser would take a file whose lines end in CR alone for one long header.
  const raw = bytes.includes(LF) ? bytes : bytes.map((byte) => (byte === CR ? LF : byte));
  const { headers, html, text = "", attachments } = await PostalMime.parse(raw);
  const lines = SHOWN_HEADERS.flatMap((name) =>
    headers
      .filter(({ key }) => key === name.toLowerCase())
      .map(({ value }) => `${name}: ${decodeWords(value)}`),
  );
  // The plain form of a body has lost its tables, and often says only that the mail is HTML.
  const body = htmlText(html ?? "") || text.trim();
  return {
    text: withoutLatin1Controls([lines.join("\n"), body].filter(Boolean).join("\n\n")),
    attachments: attachments.filter(isContent).map(({ filename, mimeType, content }) => ({
      name: filename ?? mimeType,
      bytes: new Uint8Array(content as ArrayBuffer),
    })),
  };
}

/** Node 20 decodes windows-1252 as Latin-1, which has control characters in the place of € and curly quotes. */
function withoutLatin1Controls(text: string): string {
  const decoder = new TextDecoder("windows-1252");
  return text.replace(/[\x80-\x9f]/g, (control) => decoder.decode(Uint8Array.of(control.charCodeAt(0))));
}

/** Not a logo in the body, or a digital signature. */
function isContent({ mimeType, disposition, related }: Attachment): boolean {
  if (mimeType.endsWith("-signature")) return false;
  return !(/^(image\/|font\/|text\/css)/.test(mimeType) && (related || disposition !== "attachment"));
}
