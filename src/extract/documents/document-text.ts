import type { Quote } from "../../generator/results.ts";
import type { Found } from "../overlap.ts";

/**
 * The text of a file, as `readDocument` gives it. `extract` and `extractOne` take it in the place of a string.
 * @example
 * const document: DocumentText = { text: "Page one.\n\nPage two.", pageStarts: [0, 11] };
 */
export interface DocumentText {
  readonly text: string;
  /** The offset at which each page starts. Empty or absent where the format has no pages. */
  readonly pageStarts?: readonly number[] | undefined;
}

/**
 * A quotation's place in a document.
 * @example
 * const [{ start, end, page }]: PagedQuote[] = (await extractOne(document, schema)).quotes;
 */
export interface PagedQuote extends Quote {
  /** The page that it starts on, counted from 1, where the document has pages. */
  page?: number | undefined;
}

/** Counted from 1. Undefined in a document without pages. */
export function pageAt(pageStarts: readonly number[], offset: number): number | undefined {
  return pageStarts.findLastIndex((start) => start <= offset) + 1 || undefined;
}

/** Gives each quotation the page that it starts on. */
export function withPages(item: Found, pageStarts: readonly number[] = []): Found {
  if (pageStarts.length === 0) return item;
  const quotes = item.quotes.map((quote) => ({ ...quote, page: pageAt(pageStarts, quote.start) }));
  return { ...item, quotes, page: pageAt(pageStarts, item.start) };
}
