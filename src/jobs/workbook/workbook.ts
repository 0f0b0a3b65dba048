import { posix } from "node:path";
import type { TextFile } from "../../core/text-file.ts";
import { Archive, damaged } from "./archive.ts";
import { type NumberReader, numberReaders } from "./number-formats.ts";
import { RichText } from "./rich-text.ts";

export interface Sheet {
  readonly name: string;
  readonly isHidden: boolean;
  /** Undefined for a chart on a tab of its own. */
  readonly part: string | undefined;
}

/** All of a workbook but its cells. */
export interface Workbook {
  readonly archive: Archive;
  readonly sheets: readonly Sheet[];
  /** The texts that cells name by their index. */
  readonly texts: readonly string[];
  /** How the numbers of a style are read. */
  readerOf(style: number): NumberReader;
}

interface Relationship {
  readonly id: string | undefined;
  /** The last word of its type, which is the same in the strict and the usual format. */
  readonly kind: string;
  readonly part: string;
}

export async function readWorkbook(file: TextFile): Promise<Workbook> {
  const archive = await Archive.open(file);
  const main = partOf("officeDocument", await relationshipsOf("", archive)) ?? "xl/workbook.xml";
  const related = await relationshipsOf(main, archive);
  const sheets: Sheet[] = [];
  let isFrom1904 = false;
  await archive.read(main, {
    open(element, attributes, parent) {
      const { name = "", state = "visible", date1904 } = attributes;
      // An extension has an element of the same name.
      if (element === "workbookPr" && parent === "workbook")
        isFrom1904 = date1904 === "1" || date1904 === "true";
      if (element !== "sheet" || parent !== "sheets") return;
      const [, id] = Object.entries(attributes).find(([key]) => key.endsWith(":id")) ?? [];
      const target = related.find((each) => each.id === id);
      if (!target) throw new Error(`the sheet ${JSON.stringify(name)} is missing`);
      const part = target.kind === "worksheet" ? target.part : undefined;
      sheets.push({ name, isHidden: state !== "visible", part });
    },
  });
  if (sheets.length === 0) throw damaged(file.path, "it has no sheet");

  const [textsPart, stylesPart] = ["sharedStrings", "styles"].map((kind) =>
    [partOf(kind, related), `xl/${kind}.xml`].find((part) => part !== undefined && archive.has(part)),
  );
  const formats = stylesPart === undefined ? [] : await readFormats(stylesPart, archive);
  const readerFor = await numberReaders(isFrom1904);
  return {
    archive,
    sheets,
    texts: textsPart === undefined ? [] : await readTexts(textsPart, archive),
    readerOf: (style) => readerFor(formats[style] ?? 0),
  };
}

function partOf(kind: string, related: readonly Relationship[]): string | undefined {
  return related.find((each) => each.kind === kind)?.part;
}

async function relationshipsOf(part: string, archive: Archive): Promise<Relationship[]> {
  const folder = posix.dirname(part);
  const list = posix.join(folder, "_rels", `${posix.basename(part)}.rels`);
  const found: Relationship[] = [];
  if (!archive.has(list)) return found;
  await archive.read(list, {
    open(name, { Id: id, Type: type = "", Target: target = "" }) {
      if (name !== "Relationship") return;
      const path = posix.resolve("/", folder, target.replaceAll("\\", "/"));
      found.push({ id, kind: posix.basename(type), part: path.slice(1) });
    },
  });
  return found;
}

async function readTexts(part: string, archive: Archive): Promise<string[]> {
  const texts: string[] = [];
  const rich = new RichText();
  await archive.read(part, {
    open: (name) => rich.open(name),
    close: (name, text) => (name === "si" ? texts.push(rich.take()) : rich.close(name, text)),
  });
  return texts;
}

/** The number format of each style: its code, or the id of a built-in one. */
async function readFormats(part: string, archive: Archive): Promise<(string | number)[]> {
  const codes = new Map<number, string | undefined>();
  const ids: number[] = [];
  await archive.read(part, {
    open(name, { numFmtId = "0", formatCode }, parent) {
      if (name === "numFmt" && parent === "numFmts") codes.set(Number(numFmtId), formatCode);
      else if (name === "xf" && parent === "cellXfs") ids.push(Number(numFmtId));
    },
  });
  return ids.map((id) => codes.get(id) ?? id);
}
