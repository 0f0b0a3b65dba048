// A PDF holds only strings and their positions. This puts a page's strings back into lines, rows and columns.

import { tableRow } from "./table-row.ts";

export interface PlacedText {
  readonly str: string;
  /** The text matrix: its direction and size, and then its position. */
  readonly transform: readonly number[];
  readonly width: number;
}

/** Words that stand together on one line. Positions count along and across the direction of writing. */
interface Cell {
  text: string;
  left: number;
  right: number;
  readonly y: number;
  readonly size: number;
  readonly angle: number;
}

// Distances in font sizes.
const WORD_GAP = 0.15;
const CELL_GAP = 0.9;
const SAME_LINE = 0.5;
const PARAGRAPH_GAP = 1.9;
/** Side by side, this many lines of this many words are columns of prose, and not cells of a table. */
const PROSE = { lines: 4, words: 5 };

export function pageText(strings: readonly PlacedText[]): string {
  const cells = joined(strings.filter(({ str }) => str.trim() !== "").map(cellOf));
  // A table is not always drawn row by row, but columns of prose are drawn in the order of reading.
  const lines = hasProseColumns(cells) ? linesOf(cells) : sortedLines(cells);
  let columns: readonly Cell[] = [];
  return lines
    .map((line, index) => {
      const row = line.length === 1 ? undefined : inColumns(line, columns);
      if (line.length > 1 && !row) columns = line;
      const text = line.length === 1 ? line[0].text : tableRow(row ?? line.map((cell) => cell.text));
      const above = lines[index - 1];
      if (!above) return text;
      const isTable = line.length > 1 && above.length > 1;
      const isFar = Math.abs(above[0].y - line[0].y) > (isTable ? 2 : 1) * PARAGRAPH_GAP * line[0].size;
      return `${isFar ? "\n\n" : "\n"}${text}`;
    })
    .join("");
}

function cellOf({ str, transform: [a, b, c, d, x, y], width }: PlacedText): Cell {
  const angle = Math.round(Math.atan2(b, a) * (18 / Math.PI)) * (Math.PI / 18);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const left = x * cos + y * sin;
  return { text: str, left, right: left + width, y: y * cos - x * sin, size: Math.hypot(c, d), angle };
}

function shareLine(one: Cell, other: Cell): boolean {
  return one.angle === other.angle && Math.abs(one.y - other.y) <= SAME_LINE * Math.max(one.size, other.size);
}

function gapBetween(one: Cell, other: Cell): number {
  return Math.max(other.left - one.right, one.left - other.right);
}

/** Joins neighbours that nearly touch. */
function joined(cells: readonly Cell[]): Cell[] {
  const result: Cell[] = [];
  for (const cell of cells) {
    const last = result.at(-1);
    const gap = last && shareLine(last, cell) ? gapBetween(last, cell) / cell.size : Infinity;
    if (!last || gap > CELL_GAP) result.push({ ...cell });
    // Some programs make text bold by drawing it twice.
    else if (!(last.text.endsWith(cell.text) && Math.abs(last.right - cell.right) < WORD_GAP * cell.size)) {
      const isRaised = Math.abs(last.y - cell.y) > WORD_GAP * cell.size;
      last.text += (gap > WORD_GAP || isRaised ? " " : "") + cell.text;
      last.left = Math.min(last.left, cell.left);
      last.right = Math.max(last.right, cell.right);
    }
  }
  return result.map((cell) => ({ ...cell, text: cell.text.replace(/ +/g, " ").trim() }));
}

function linesOf(cells: readonly Cell[]): Cell[][] {
  const lines: Cell[][] = [];
  for (const cell of cells) {
    const line = lines.at(-1);
    if (line && shareLine(line[0], cell)) line.push(cell);
    else lines.push([cell]);
  }
  return lines;
}

/** From top to bottom, and each from left to right. Text in another direction, such as a stamp, stays apart. */
function sortedLines(cells: readonly Cell[]): Cell[][] {
  const angles = [...new Set(cells.map(({ angle }) => angle))];
  const sorted = cells.toSorted((a, b) => angles.indexOf(a.angle) - angles.indexOf(b.angle) || b.y - a.y);
  return linesOf(sorted).map((line) => joined(line.sort((a, b) => a.left - b.left)));
}

function hasProseColumns(cells: readonly Cell[]): boolean {
  const prose = linesOf(cells)
    .filter((line) => line.length === 1 && line[0].text.split(" ").length >= PROSE.words)
    .flat();
  return sortedLines(prose).filter((line) => line.length > 1).length >= PROSE.lines;
}

/** A short row with its empty cells, if each of its cells stands under one cell of the last full row. */
function inColumns(line: readonly Cell[], columns: readonly Cell[]): string[] | undefined {
  if (line.length >= columns.length) return undefined;
  const row = columns.map(() => "");
  for (const cell of line) {
    const gaps = columns.map((column) => gapBetween(column, cell));
    const nearest = gaps.indexOf(Math.min(...gaps));
    if (gaps[nearest] > cell.size || row.slice(nearest).some(Boolean)) return undefined;
    row[nearest] = cell.text;
  }
  return row;
}
