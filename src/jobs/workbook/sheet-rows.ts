import { MAX_ROW_BYTES, MAX_SHEET_COLUMNS } from "../../core/limits.ts";
import { unreadable } from "../../core/text-file.ts";
import type { ReadCell } from "./number-formats.ts";
import type { Attributes } from "./parse-xml.ts";
import { RichText, unescaped } from "./rich-text.ts";
import { dateCell } from "./typed-cells.ts";
import type { Sheet, Workbook } from "./workbook.ts";

/** Only the cells that hold something, by their column from 0. */
export interface SparseRow {
  readonly number: number;
  readonly cells: Map<number, ReadCell>;
}

/** Streams the rows that hold something. A row or a cell without an address follows the one before it. */
export async function* sheetRows(workbook: Workbook, { part }: Sheet): AsyncGenerator<SparseRow> {
  if (part === undefined) return;
  const { archive } = workbook;
  const ready: SparseRow[] = [];
  const inline = new RichText();
  let cells = new Map<number, ReadCell>();
  let [number, column, size] = [0, -1, 0];
  let attributes: Attributes | undefined;
  let saved = "";

  function open(name: string, own: Attributes, parent: string | undefined): void {
    if (name === "row" && parent === "sheetData") {
      number = Number(own.r) || number + 1;
      [cells, column, size] = [new Map(), -1, 0];
    } else if (name === "c" && parent === "row") {
      const [, letters, digits] = /^\$?([A-Z]+)\$?(\d*)$/.exec(own.r?.toUpperCase() ?? "") ?? [];
      column = letters === undefined ? column + 1 : columnOf(letters);
      number = Number(digits) || number;
      if (column >= MAX_SHEET_COLUMNS) throw new Error(`row ${number} has over ${MAX_SHEET_COLUMNS} columns`);
      [attributes, saved] = [own, ""];
    } else inline.open(name);
  }

  function close(name: string, text: string): void {
    if (attributes === undefined) {
      if (name === "row" && cells.size > 0) ready.push({ number, cells });
    } else if (name === "v") saved = text;
    else if (name !== "c") inline.close(name, text);
    else {
      const cell = cellOf(attributes, saved, inline.take(), workbook);
      attributes = undefined;
      if (cell.text !== "") cells.set(column, cell);
      // Each cell may name the same long text.
      size += cell.text.length;
      if (size > MAX_ROW_BYTES)
        throw unreadable(archive.path, `Row ${number} has over ${MAX_ROW_BYTES} bytes.`);
    }
  }

  for await (const _ of archive.stream(part, { open, close })) yield* ready.splice(0);
}

function columnOf(letters: string): number {
  return [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
}

function textCell(text: string): ReadCell {
  return { text, typed: text, isText: true };
}

function cellOf(
  { t: type, s: style }: Attributes,
  saved: string,
  inline: string,
  workbook: Workbook,
): ReadCell {
  if (inline !== "" || type === "str" || type === "inlineStr") return textCell(inline || unescaped(saved));
  const content = saved.trim();
  if (content === "" || type === "e") return textCell("");
  if (type === "d") return isoCell(content);
  if (type === "b") {
    const typed = content === "1" || content.toLowerCase() === "true";
    return { text: typed ? "TRUE" : "FALSE", typed };
  }
  const value = Number(content);
  if (type === "s") {
    if (workbook.texts[value] === undefined) throw new Error(`a cell names the missing text ${content}`);
    return textCell(workbook.texts[value]);
  }
  return Number.isFinite(value) ? workbook.readerOf(Number(style ?? 0))(value, content) : textCell(content);
}

/** The strict format stores a date as text. */
function isoCell(iso: string): ReadCell {
  const text = iso
    .replace(/(\.0+)?Z?$/, "")
    .replace(/^(1899-12-3[01])?T/, "")
    .replace(/T00:00:00$/, "")
    .replace(/(?<=\d)T/, " ");
  return { text, typed: dateCell(text) ?? text, isText: true };
}
