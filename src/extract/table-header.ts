/** The first lines of a table, which name its columns. */
export interface TableHeader {
  readonly text: string;
  readonly start: number;
}

/** A comma or semicolon with a space after it belongs to a sentence. */
const DELIMITERS = [/\|/, /\t/, /;(?! )/, /,(?! )/];
const RULE = /^[\s|:+-]*-[\s|:+-]*$/;
const NUMBER = /^[^\p{L}]*\d[^\p{L}]*$/u;

/** Follows a text from its start, and knows the header of the table that it has got to, if any. */
export class HeaderFinder {
  private offset = 0;
  private line = "";
  private table:
    | {
        readonly delimiter: RegExp;
        readonly columns: number;
        readonly first: TableHeader;
        header: TableHeader | undefined;
      }
    | undefined;

  /** @param maxLength A longer header would crowd out its rows. */
  constructor(private readonly maxLength: number) {}

  pass(text: string): void {
    for (const part of text.split(/(?<=\n)/)) {
      this.offset += part.length;
      this.line = (this.line + part).slice(0, 64 * this.maxLength);
      if (!part.endsWith("\n")) continue;
      this.read(this.line);
      this.line = "";
    }
  }

  /** The header for a text that comes next, if that goes on with a table. */
  before(text: string): TableHeader | undefined {
    return this.isRow(this.line + text.split("\n", 1)[0]) ? this.table?.header : undefined;
  }

  private read(line: string): void {
    const start = this.offset - line.length;
    const table = this.table;
    if (table && this.isRow(line)) {
      const { first } = table;
      const isRule = first.start + first.text.length === start && RULE.test(line);
      if (isRule && first.text.length <= this.maxLength) table.header = { ...first, text: first.text + line };
      return;
    }
    const delimiter = DELIMITERS.find((each) => each.test(line));
    const cells = delimiter ? cellsOf(line, delimiter) : [];
    // A first line with a number in it is a row, unless a Markdown rule follows.
    const namesColumns = line.length <= this.maxLength && !cells.some((cell) => NUMBER.test(cell));
    const first = { text: line, start };
    this.table = delimiter && {
      delimiter,
      columns: cells.length,
      first,
      header: namesColumns ? first : undefined,
    };
  }

  private isRow(line: string): boolean {
    const table = this.table;
    if (!table) return false;
    const { length } = cellsOf(line, table.delimiter);
    // Rows between bars often lack a cell, or hold a bar.
    return table.delimiter === DELIMITERS[0] ? length > 1 : length === table.columns;
  }
}

function cellsOf(line: string, delimiter: RegExp): string[] {
  return line.replace(/"[^"]*"/g, "_").split(delimiter);
}
