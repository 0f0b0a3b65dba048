import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";
import { TextFile } from "../../src/core/text-file.ts";
import type { TypedCell } from "../../src/jobs/table/table.ts";
import { sheetRows } from "../../src/jobs/workbook/sheet-rows.ts";
import { readWorkbook } from "../../src/jobs/workbook/workbook.ts";

interface SheetSetup {
  readonly name: string;
  readonly rows: string;
  readonly state?: string;
}

interface Setup {
  /** The format of style 1, as a code or as a built-in one's id. */
  readonly format?: string | number;
  readonly properties?: string;
  /** The content of each shared text. */
  readonly texts?: readonly string[];
  /** Changes the parts before they are packed. */
  readonly edit?: (parts: Record<string, string>) => Record<string, string | Buffer>;
}

export const textAt = (address: string, text: string): string =>
  `<c r="${address}" t="str"><v>${text}</v></c>`;

/** A sheet's rows: the heading "value", and below it each of these cells. */
export const column = (...cells: string[]): string =>
  [textAt("A1", "value"), ...cells].map((cell) => `<row>${cell}</row>`).join("");

/** A workbook with no more than a reader needs. */
export function workbook(content: string | readonly SheetSetup[], setup: Setup = {}): Promise<Buffer> {
  const { format = 0, properties = "", texts = [], edit = (parts) => parts } = setup;
  const sheets = typeof content === "string" ? [{ name: "Data", rows: content }] : content;
  const tabs = sheets.map(
    ({ name, state = "visible" }, at) => `<sheet name="${name}" state="${state}" r:id="s${at}"/>`,
  );
  const links = sheets.map(
    (_, at) => `<Relationship Id="s${at}" Type="a/worksheet" Target="sheets/${at}.xml"/>`,
  );
  const code = typeof format === "string" ? `<numFmt numFmtId="164" formatCode='${format}'/>` : "";
  const parts: Record<string, string> = {
    "xl/workbook.xml": `<workbook><workbookPr ${properties}/><sheets>${tabs.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links.join("")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><numFmts>${code}</numFmts><cellXfs><xf/><xf numFmtId="${code ? 164 : format}"/></cellXfs></styleSheet>`,
    "xl/sharedStrings.xml": `<sst>${texts.map((text) => `<si>${text}</si>`).join("")}</sst>`,
  };
  for (const [at, { rows }] of sheets.entries())
    parts[`xl/sheets/${at}.xml`] = `<worksheet><sheetData>${rows}</sheetData></worksheet>`;
  const zip = new ZipFile();
  for (const [name, part] of Object.entries(edit(parts))) zip.addBuffer(Buffer.from(part), name);
  zip.end();
  return buffer(zip.outputStream);
}

/** A workbook's rows as typed cells, and the numbers of those that have a colour. */
export async function readBack(path: string): Promise<{ rows: TypedCell[][]; marked: number[] }> {
  const file = await TextFile.open(path);
  const book = await readWorkbook(file).finally(() => file.close());
  const rows: TypedCell[][] = [];
  for await (const { cells } of sheetRows(book, book.sheets[0]))
    rows.push(Array.from({ length: Math.max(...cells.keys()) + 1 }, (_, at) => cells.get(at)?.typed ?? null));
  const fills: unknown[] = [];
  await book.archive.read("xl/styles.xml", {
    open: (_, { fillId }, parent) => parent === "cellXfs" && fills.push(fillId),
  });
  const marked: number[] = [];
  await book.archive.read("xl/worksheets/sheet1.xml", {
    open(name, { r = "", s }) {
      if (name === "f") throw new Error("A cell has a formula.");
      if (name === "c" && /^A\d/.test(r) && fills[Number(s)] !== "0") marked.push(Number(r.slice(1)));
    },
  });
  return { rows, marked };
}
