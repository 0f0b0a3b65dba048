import { strFromU8, strToU8, type Unzipped, unzipSync, zipSync } from "fflate";
import mammoth from "mammoth";
import { MAX_WORD_XML_BYTES } from "../../core/limits.ts";
import { htmlText } from "./html.ts";
import { NoTextError } from "./section.ts";

const BODY = /^word\/document\d*\.xml$/;

/** The headers, the body with its notes, and the footers. */
export async function wordText(bytes: Uint8Array): Promise<string> {
  const parts = xmlParts(bytes);
  const body = Object.keys(parts).find((name) => BODY.test(name));
  if (!body) throw new NoTextError("It is a zip file, but no Word document. Save it as .docx or PDF.");
  const texts = new Set<string>();
  for (const name of [...namesOf(parts, "header"), body, ...namesOf(parts, "footer")]) {
    texts.add(await textOf(name === body ? parts : asBody(parts[name])));
  }
  return [...texts].filter(Boolean).join("\n\n");
}

/** Pictures are never unpacked, and no part grows past the size that the file declares for it. */
function xmlParts(bytes: Uint8Array): Unzipped {
  let total = 0;
  return unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (!/\.(xml|rels)$/.test(name)) return false;
      total += originalSize;
      if (total <= MAX_WORD_XML_BYTES) return true;
      throw new NoTextError(`It unpacks to more than ${MAX_WORD_XML_BYTES / 2 ** 20} MiB. Save it as PDF.`);
    },
  });
}

function namesOf(parts: Unzipped, kind: "header" | "footer"): string[] {
  return Object.keys(parts)
    .filter((name) => new RegExp(`^word/${kind}\\d*\\.xml$`).test(name))
    .sort();
}

/** mammoth reads only a body, but a letter's sender often stands in its header. */
function asBody(part: Uint8Array): Unzipped {
  const xml = strFromU8(part)
    .replace(/<(\w+):(?:hdr|ftr)\b([^>]*?)\/?>/, "<$1:document$2><$1:body>")
    .replace(/<\/\w+:(?:hdr|ftr)>/, "")
    // These point into relationships that are the header's own.
    .replace(/ r:(id|embed|link)="[^"]*"/g, "");
  const prefix = /<(\w+):document/.exec(xml)?.[1];
  return { "word/document.xml": strToU8(`${xml}</${prefix}:body></${prefix}:document>`) };
}

async function textOf(parts: Unzipped): Promise<string> {
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(parts, { level: 0 })) },
    {
      externalFileAccess: false,
      includeEmbeddedStyleMap: false,
      convertImage: mammoth.images.imgElement(async () => ({ src: "" })),
    },
  );
  return htmlText(value);
}
