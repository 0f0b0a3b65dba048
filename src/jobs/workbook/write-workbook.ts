import { Readable } from "node:stream";
import { SheetStyles } from "./sheet-styles.ts";
import { type SheetContent, sheetXml } from "./write-sheet.ts";
import { XML_START } from "./write-xml.ts";

const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const [WORKBOOK, SHEET, STYLES] = ["xl/workbook.xml", "xl/worksheets/sheet1.xml", "xl/styles.xml"];
/** With no clock and no time zone in it, the same results give the same bytes. */
const TIMELESS = { mtime: new Date(2000, 0, 1), forceDosTimestamp: true };
/** Compressing row by row would cost a trip to the thread pool for each. */
const CHUNK_CHARACTERS = 2 ** 16;

const FIXED_PARTS: Readonly<Record<string, string>> = {
  "[Content_Types].xml": [
    `<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
    '<Default Extension="xml" ContentType="application/xml"/>',
    contentType(WORKBOOK, "sheet.main"),
    contentType(SHEET, "worksheet"),
    contentType(STYLES, "styles"),
    "</Types>",
  ].join(""),
  "_rels/.rels": relationships({ officeDocument: WORKBOOK }),
  [WORKBOOK]: `<workbook xmlns="${MAIN}" xmlns:r="${RELATIONS}"><bookViews><workbookView/></bookViews><sheets><sheet name="Results" sheetId="1" r:id="rId1"/></sheets></workbook>`,
  "xl/_rels/workbook.xml.rels": relationships({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
};

/** The bytes of a workbook with one sheet. The rows are streamed, which the libraries for workbooks do not do. */
export async function* workbookBytes(content: SheetContent): AsyncGenerator<Uint8Array> {
  const { ZipFile } = await import("yazl");
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const fail = (error: Error): void => void output.destroy(error);
  zip.on("error", fail);
  for (const [name, xml] of Object.entries(FIXED_PARTS))
    zip.addBuffer(Buffer.from(XML_START + xml), name, TIMELESS);

  const styles = new SheetStyles();
  const sheet = Readable.from(inChunks(sheetXml(content, styles, MAIN))).on("error", fail);
  zip.addReadStream(sheet, SHEET, TIMELESS);
  // The styles are known only after the last row.
  zip.addReadStreamLazy(STYLES, TIMELESS, (give) => give(null, Readable.from(styles.toXml(MAIN))));
  zip.end();
  try {
    yield* output;
  } finally {
    sheet.destroy();
  }
}

async function* inChunks(texts: AsyncIterable<string>): AsyncGenerator<Buffer> {
  let chunk = "";
  for await (const text of texts) {
    chunk += text;
    if (chunk.length < CHUNK_CHARACTERS) continue;
    yield Buffer.from(chunk);
    chunk = "";
  }
  yield Buffer.from(chunk);
}

function contentType(part: string, kind: string): string {
  return `<Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${kind}+xml"/>`;
}

function relationships(targets: Readonly<Record<string, string>>): string {
  const links = Object.entries(targets).map(
    ([kind, target], at) =>
      `<Relationship Id="rId${at + 1}" Type="${RELATIONS}/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.join("")}</Relationships>`;
}
