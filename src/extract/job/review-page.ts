// One page, with no script and nothing to fetch, that shows each document beside the items found in it.

import { html } from "hono/html";
import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { fieldNamesCell } from "../../jobs/table/cells.ts";
import { keysOf } from "../../schema/json-pointer.ts";
import type { Found } from "../overlap.ts";
import { describeRejected } from "../rejected-items.ts";
import type { Document } from "./documents.ts";
import type { PieceRecord } from "./piece-record.ts";
import { PAGE_START } from "./review-file.ts";

const HEAD = `${PAGE_START}<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Extracted items</title>
<style>
  :root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif; }
  body { max-width: 75rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere; }
  section { display: grid; grid-template-columns: 3fr 2fr; gap: 0 2rem; }
  @media (max-width: 45rem) { section { grid-template-columns: 1fr; } }
  .text { white-space: pre-wrap; }
  .page { display: block; border-top: 1px solid gray; font-size: 0.8rem; }
  mark { color: black; background: #ffe58a; scroll-margin: 30vh; }
  mark:target { background: #ffab5e; }
  article, .gap { margin: 0 0 0.5rem; padding: 0.25rem 0.75rem; border-left: 3px solid gray; }
  .gap { border-color: crimson; }
  dl { display: grid; grid-template-columns: minmax(5rem, auto) 1fr; gap: 0 1rem; margin: 0; }
  dt { font-weight: 600; }
  dd { margin: 0; }
</style>
<h1>Extracted items</h1>
`;

interface Mark {
  readonly start: number;
  readonly end: number;
  readonly title: string;
}

/** The page in parts. Only about one piece of text is held at a time. */
export async function* reviewPage(
  documents: readonly Document[],
  records: AsyncIterable<PieceRecord>,
  skipped: readonly string[],
): AsyncGenerator<string> {
  yield HEAD;
  for (const sentence of skipped) yield `${await html`<p class="gap">${sentence}</p>`}\n`;
  let reader: MarkingReader | undefined;
  let [count, leftOut] = [0, 0];
  let cards: unknown[] = [];
  for await (const { document, start, next, settled, rejected = [], gaps, step } of records) {
    if (!reader) {
      reader = new MarkingReader(documents[document].text(), document, documents[document].pageStarts);
      yield `${await html`<h2>${documents[document].name}</h2>`}\n`;
    }
    for (const item of settled) {
      count++;
      reader.mark(item.quotes.map((quote) => ({ ...quote, title: `Item ${count}: ${quote.path.slice(1)}` })));
      cards.push(card(item, count, document));
    }
    leftOut += rejected.length;
    for (const item of rejected) cards.push(html`<p class="gap">${describeRejected(item)}</p>`);
    for (const doubt of step?.doubts ?? []) cards.push(html`<p class="gap">${doubt}</p>`);
    for (const gap of gaps) {
      const what = `${step ? "Values" : "Items"} from offset ${gap.start} to ${gap.end}`;
      cards.push(html`<p class="gap">${what} may be missing: ${gap.reason}.</p>`);
    }
    // A document's one record comes with its last piece, and has marks in all of them.
    if (step && next !== undefined) continue;
    yield '<section><div class="text" dir="auto">';
    yield* reader.readTo(next === undefined ? Infinity : start);
    yield `${await html`</div><div>${cards}</div></section>`}\n`;
    cards = [];
    if (next === undefined) reader = undefined;
  }
  yield `<p>${count} ${count === 1 ? "item" : "items"}${leftOut > 0 ? `, and ${leftOut} left out` : ""}.</p>\n`;
}

function card({ json, quotes, confidence, coerced, page }: Found, number: number, document: number): unknown {
  const value = parseExactJson(json);
  const isRecord = isJsonObject(value);
  const rows = (isRecord ? Object.entries(value) : [["value", value] as const]).map(([key, member]) => {
    const shown = typeof member === "string" ? member : stringifyExactJson(member);
    const quote = quotes.find(({ path }) => !isRecord || keysOf(path)[0] === key);
    const link = quote && html`<a href="#${anchorOf(document, quote.start)}">${shown}</a>`;
    return html`<dt>${key}</dt><dd dir="auto">${link ?? shown}</dd>`;
  });
  const percent = Math.floor(100 * confidence);
  const mark = coerced && html`<p class="gap">Not what the model meant: ${fieldNamesCell(coerced)}</p>`;
  return html`<article><small>Item ${number}, ${page && `page ${page}, `}confidence ${percent}%</small><dl>${rows}</dl>${mark}</article>`;
}

function anchorOf(document: number, offset: number): string {
  return `at-${document}-${offset}`;
}

/** Reads a document as HTML. Marks may overlap, so the text is cut wherever one starts or ends. */
class MarkingReader {
  private marks: Mark[] = [];
  private buffer = "";
  private offset = 0;

  constructor(
    private readonly chunks: AsyncIterator<string>,
    private readonly document: number,
    private readonly pageStarts: readonly number[],
  ) {}

  mark(marks: readonly Mark[]): void {
    this.marks.push(...marks);
  }

  async *readTo(limit: number): AsyncGenerator<string> {
    while (this.offset < limit) {
      if (this.buffer === "") {
        const { done, value } = await this.chunks.next();
        if (done) return;
        this.buffer = value;
      }
      yield await this.take(Math.min(limit, this.offset + this.buffer.length));
    }
  }

  private async take(to: number): Promise<string> {
    const from = this.offset;
    const inner = this.marks.flatMap(({ start, end }) => [start, end]).filter((at) => at > from && at < to);
    const cuts = [...new Set([from, ...inner, to])].sort((a, b) => a - b);
    const parts = cuts.slice(1).map((end, index) => {
      const start = cuts[index];
      const text = this.buffer.slice(start - from, end - from);
      const titles = this.marks
        .filter((mark) => mark.start <= start && start < mark.end)
        .map((mark) => mark.title);
      if (titles.length === 0) return text;
      return html`<mark id="${anchorOf(this.document, start)}" title="${titles.join("\n")}">${text}</mark>`;
    });
    this.marks = this.marks.filter(({ end }) => end > to);
    this.buffer = this.buffer.slice(to - from);
    this.offset = to;
    // Each page is a chunk of its own. Of several that start here, only the last has text.
    const page = to > from ? this.pageStarts.lastIndexOf(from) + 1 : 0;
    return String(await html`${page > 0 && html`<small class="page">Page ${page}</small>`}${parts}`);
  }
}
