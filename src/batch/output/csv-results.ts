import { createHash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { refusal } from "../../jobs/errors.ts";
import { type CsvWriter, encode } from "../../jobs/table/csv-writer.ts";
import { distinctHeadings } from "../../jobs/table/fields.ts";
import { MalformedCsv } from "../../jobs/table/parse-csv.ts";
import type { TableRow } from "../../jobs/table/table.ts";
import { readWrittenCsv, startAlike } from "../../jobs/table/written-csv.ts";
import type { Input, InputRow } from "../input/input.ts";
import type { Ledger } from "../job/ledger.ts";
import type { ResultColumns } from "./result-columns.ts";
import { FOREIGN_END, FOREIGN_ROW, type MarkedResult, type ResultFormat } from "./result-format.ts";

/**
 * The input's columns, and then the results'. A result is matched to its row by the cells that it repeats, so the
 * table needs no column of ids. Rows with the same cells can stand for each other.
 */
export class CsvResults implements ResultFormat {
  readonly head: Buffer;
  /** The headings of the added columns. */
  readonly headings: readonly string[];
  private finished = new Uint8Array();

  constructor(
    private readonly path: string,
    private readonly input: Input,
    private readonly columns: ResultColumns,
    private readonly writer: CsvWriter,
  ) {
    this.headings = distinctHeadings(columns.names, input.columns);
    this.head = writer.head([...input.columns, ...this.headings]);
  }

  encode(result: MarkedResult, { cells }: InputRow): Uint8Array {
    return this.writer.row([...cells, ...this.columns.cellsOf(result, this.writer.style)]);
  }

  async restore(file: FileHandle, ledger: Ledger): Promise<number> {
    const written = await readWrittenCsv(file, this.head, this.writer.style);
    if (!written) throw refusal(this.path, "does not start with this job's header, in the input's dialect");
    const keys: number[] = [];
    for await (const { cells } of this.input.rows()) keys.push(keyOf(cells));
    this.finished = new Uint8Array(keys.length);

    // Results normally come in the input's order. Only those after a deleted or moved one are kept in a map.
    const moved = new Map<number, number>();
    let next = 0;
    for await (const cells of this.checked(written.rows)) {
      const key = keyOf(cells.slice(0, this.input.columns.length));
      if (key === keys[next]) this.finished[next++] = 1;
      else moved.set(key, (moved.get(key) ?? 0) + 1);
      ledger.count(this.columns.outcomeIn(cells));
    }
    for (; next < keys.length; next++) {
      const count = moved.get(keys[next]);
      if (!count) continue;
      this.finished[next] = 1;
      moved.set(keys[next], count - 1);
    }
    if ([...moved.values()].some(Boolean)) throw refusal(this.path, FOREIGN_ROW);
    if (!(await this.startsUnfinishedRow(written.torn))) throw refusal(this.path, FOREIGN_END);
    return written.wholeBytes;
  }

  wasFinished(_row: InputRow, index: number): boolean {
    return this.finished[index] === 1;
  }

  private async *checked(rows: AsyncIterable<TableRow>): AsyncGenerator<readonly string[]> {
    try {
      for await (const { number, cells } of rows) {
        if (cells.length === this.input.columns.length + this.headings.length) yield cells;
        else throw refusal(this.path, `has something other than a result in row ${number + 1}`);
      }
    } catch (error) {
      throw error instanceof MalformedCsv ? refusal(this.path, "has a quote that is not closed") : error;
    }
  }

  private async startsUnfinishedRow(torn: Buffer): Promise<boolean> {
    if (torn.length === 0) return true;
    const { style } = this.writer;
    const ending = encode(style.newline, style).length;
    let index = 0;
    for await (const { cells } of this.input.rows()) {
      if (this.finished[index++]) continue;
      if (startAlike(torn, this.writer.row([...cells, ""]).subarray(0, -ending))) return true;
    }
    return false;
  }
}

/** 48 bits, which a number holds exactly. */
function keyOf(cells: readonly string[]): number {
  const hash = createHash("sha256");
  for (const cell of cells) hash.update(`${cell.length} ${cell}`);
  return hash.digest().readUIntLE(0, 6);
}
