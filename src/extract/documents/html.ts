// The text that a page shows. The markup is only parsed, so no script runs and nothing is fetched.

import { Parser } from "htmlparser2";
import { tableRow } from "./table-row.ts";

const setOf = (names: string): Set<string> => new Set(names.split(" "));
const UNSEEN = setOf("title script style template svg iframe object select xml");
const PARAGRAPHS = setOf("p h1 h2 h3 h4 h5 h6 blockquote pre ul ol dl table hr");
const LINES = setOf(
  "div li dt dd tr caption section article header footer main nav aside address figure figcaption form " +
    "fieldset legend details summary center",
);
const HIDING_STYLE = /(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)/i;
/** A span of thousands is a way to say "all", and would add as many empty cells. */
const MAX_SPAN = 50;

/** Collects text with its white space collapsed, as a browser lays it out. */
class Flow {
  text = "";
  /** Whether it holds a table, and so only serves the layout. */
  hasTable = false;
  private breaks = 0;
  private pendingSpace = "";

  write(text: string): void {
    if (text === "") return;
    if (this.text !== "") this.text += "\n".repeat(this.breaks) || this.pendingSpace;
    this.text += text;
    [this.breaks, this.pendingSpace] = [0, ""];
  }

  writeWords(text: string): void {
    for (const [index, word] of text.replaceAll("\xad", "").split(/\s+/).entries()) {
      if (index > 0) this.space();
      this.write(word);
    }
  }

  space(): void {
    this.pendingSpace = " ";
  }

  endLine(breaks: number): void {
    this.breaks = Math.max(this.breaks, breaks);
  }

  addBreak(): void {
    this.breaks = Math.min(this.breaks + 1, 2);
  }
}

/** Puts cells into their columns, and writes each row as a line. */
class Table {
  private cells: Flow[] = [];
  /** For each column, the number of later rows that a cell above still covers. */
  private covered: number[] = [];

  constructor(readonly outer: Flow) {}

  addCell({ colspan, rowspan }: Record<string, string>): Flow {
    while (this.covered[this.cells.length] > 0) this.cells.push(new Flow());
    const cells = Array.from({ length: spanOf(colspan) }, () => new Flow());
    for (const cell of cells) this.covered[this.cells.push(cell) - 1] = spanOf(rowspan);
    return cells[0];
  }

  endRow(): void {
    const cells = this.cells.splice(0);
    if (cells.length === 0) return;
    this.covered = this.covered.map((rows) => rows - 1);
    const texts = cells.map(({ text }) => text);
    const isLayout = cells.length === 1 || cells.some(({ hasTable }) => hasTable);
    for (const text of isLayout || texts.join("") === "" ? texts : [tableRow(texts)]) {
      this.outer.endLine(1);
      this.outer.write(text);
    }
  }
}

function spanOf(attribute: string | undefined): number {
  return Math.min(Math.max(Number.parseInt(attribute ?? "", 10) || 1, 1), MAX_SPAN);
}

export function htmlText(markup: string): string {
  const page = new Flow();
  const tables: Table[] = [];
  const open: { name: string; flow: Flow; isUnseen: boolean; isPre: boolean }[] = [
    { name: "", flow: page, isUnseen: false, isPre: false },
  ];
  const top = (): (typeof open)[number] => open[open.length - 1];
  const separate = (name: string): void => {
    if (name === "tr" || name === "table") tables.at(-1)?.endRow();
    top().flow.endLine(PARAGRAPHS.has(name) ? 2 : Number(LINES.has(name)));
  };

  new Parser({
    onopentag(name, attributes) {
      const { flow, isUnseen, isPre } = top();
      const hides = UNSEEN.has(name) || "hidden" in attributes || HIDING_STYLE.test(attributes.style ?? "");
      const element = { name, flow, isUnseen: isUnseen || hides, isPre: isPre || name === "pre" };
      if (!element.isUnseen) {
        if (name === "table") {
          flow.hasTable = true;
          tables.push(new Table(flow));
        }
        separate(name);
        if (name === "br") flow.addBreak();
        if (name === "input" && !/^(hidden|password|checkbox|radio)$/i.test(attributes.type ?? ""))
          flow.writeWords(` ${attributes.value ?? ""} `);
        if (name === "td" || name === "th") element.flow = tables.at(-1)?.addCell(attributes) ?? flow;
      }
      open.push(element);
    },
    onclosetag(name) {
      if (open.length === 1 || open.pop()?.isUnseen) return;
      separate(name);
      if (name === "table") tables.pop();
      if (name === "td" || name === "th") top().flow.space();
    },
    ontext(text) {
      const { flow, isUnseen, isPre } = top();
      if (isUnseen) return;
      // Otherwise a footnote's number, or a price's raised cents, would read as more digits.
      if (top().name === "sup" && /^\d\d/.test(flow.text.slice(-1) + text)) flow.space();
      if (isPre) flow.write(text);
      else flow.writeWords(text);
    },
  }).end(markup);
  return page.text;
}
