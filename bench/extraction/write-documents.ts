// Writes small PDF, Word and mail files, for the sample invoices and for tests. The same input gives the same bytes.

import { buffer } from "node:stream/consumers";
import { strToU8, zipSync } from "fflate";
import PDFDocument from "pdfkit";

/** A paragraph, or a table's rows. */
export type Block = string | readonly (readonly string[])[];

const WRITTEN = new Date(2026, 0, 1);

export function pdfFile(
  draw: (pdf: PDFKit.PDFDocument) => void,
  options: PDFKit.PDFDocumentOptions = {},
): Promise<Buffer> {
  const pdf = new PDFDocument({ size: "A4", info: { CreationDate: new Date("2026-01-01") }, ...options });
  draw(pdf);
  pdf.end();
  return buffer(pdf);
}

export function drawBlocks(pdf: PDFKit.PDFDocument, blocks: readonly Block[]): void {
  for (const block of blocks) {
    if (typeof block === "string") pdf.text(block, pdf.page.margins.left);
    else pdf.table({ data: block.map((row) => [...row]), defaultStyle: { padding: 6 } });
    pdf.moveDown();
  }
}

export function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
}

export function wordFile(
  blocks: readonly Block[],
  margins: { header?: string; footer?: string } = {},
): Buffer {
  const base = "http://schemas.openxmlformats.org";
  const relation = `${base}/officeDocument/2006/relationships`;
  const spaces = `xmlns:w="${base}/wordprocessingml/2006/main" xmlns:r="${relation}"`;
  const paragraph = (text: string): string =>
    `<w:p><w:r><w:t>${escaped(text).replaceAll("\n", "</w:t><w:br/><w:t>")}</w:t></w:r></w:p>`;
  const row = (cells: readonly string[]): string =>
    `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr>`;
  const body = blocks.map((block) =>
    typeof block === "string" ? paragraph(block) : `<w:tbl>${block.map(row).join("")}</w:tbl>`,
  );
  const kinds = Object.keys(margins) as ("header" | "footer")[];
  const links = (targets: string[][]): string =>
    `<Relationships xmlns="${base}/package/2006/relationships">${targets
      .map(([kind, target]) => `<Relationship Id="${kind}" Type="${relation}/${kind}" Target="${target}"/>`)
      .join("")}</Relationships>`;
  const override = (name: string, type: string): string =>
    `<Override PartName="/word/${name}.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.${type}+xml"/>`;
  const references = kinds.map((kind) => `<w:${kind}Reference w:type="default" r:id="${kind}"/>`).join("");
  const parts: Record<string, string> = {
    "[Content_Types].xml": `<Types xmlns="${base}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${override("document", "document.main")}${kinds.map((kind) => override(`${kind}1`, kind)).join("")}</Types>`,
    "_rels/.rels": links([["officeDocument", "word/document.xml"]]),
    "word/_rels/document.xml.rels": links(kinds.map((kind) => [kind, `${kind}1.xml`])),
    "word/document.xml": `<w:document ${spaces}><w:body>${body.join("")}<w:p/><w:sectPr>${references}</w:sectPr></w:body></w:document>`,
  };
  for (const kind of kinds) {
    const tag = kind === "header" ? "w:hdr" : "w:ftr";
    parts[`word/${kind}1.xml`] = `<${tag} ${spaces}>${paragraph(margins[kind] ?? "")}</${tag}>`;
  }
  const files = Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)]);
  return Buffer.from(zipSync(Object.fromEntries(files), { mtime: WRITTEN }));
}

export interface MailPart {
  readonly type: string;
  readonly content: string | Buffer;
  /** Makes it an attachment. */
  readonly name?: string;
}

export function mailFile(headers: Record<string, string>, parts: readonly MailPart[]): string {
  return [
    ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`),
    "MIME-Version: 1.0",
    'Content-Type: multipart/mixed; boundary="next-part"',
    "",
    ...parts.flatMap(({ type, content, name }) => [
      "--next-part",
      `Content-Type: ${type}`,
      ...(name ? [`Content-Disposition: attachment; filename="${name}"`] : []),
      "Content-Transfer-Encoding: base64",
      "",
      Buffer.from(content).toString("base64").replace(/.{76}/g, "$&\r\n"),
    ]),
    "--next-part--",
    "",
  ].join("\r\n");
}
