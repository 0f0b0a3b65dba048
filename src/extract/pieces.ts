// Cuts a text into pieces that fit a prompt. Only about one piece of the text is held at a time.

import { HeaderFinder, type TableHeader } from "./table-header.ts";

/** A part of a longer text. */
export interface Piece {
  readonly text: string;
  /** Its offset in the whole text. */
  readonly start: number;
  /** Where the piece after it starts, which is inside this one. Absent for the last. */
  readonly next?: number;
  /** Of the table that it begins inside. The model is shown that first. */
  readonly header?: TableHeader | undefined;
}

export interface PieceSize {
  readonly tokens: number;
  /** About how many tokens neighbours share. At most a quarter of `tokens`. */
  readonly overlap: number;
  readonly countTokens: (text: string) => number;
}

/** A text, whole or in chunks. */
export type TextSource = Iterable<string> | AsyncIterable<string>;

/** The best places to cut come first: paragraphs, sentences that end a line, lines, sentences, clauses, words. */
const BOUNDARIES = [
  /\n[^\S\n]*\n\s*/g,
  /\p{Sentence_Terminal}["'”’)]?[^\S\n]*\n/gu,
  /\r?\n|\r/g,
  /\p{Sentence_Terminal}["'”’)]?\s+|[。！？]/gu,
  /[,;:]\s+|[，、；]/g,
  /\s+/g,
];

/** A token is seldom longer on average, so a window of this many characters a token holds a full piece. */
const CHARACTERS_PER_TOKEN = 8;

/**
 * The pieces from an offset on. Each depends only on where it starts, and not on how the source is chunked, so
 * starting at a piece's `next` gives the pieces that would have followed it.
 */
export async function* piecesOf(source: TextSource, size: PieceSize, from = 0): AsyncGenerator<Piece> {
  const window = size.tokens * CHARACTERS_PER_TOKEN;
  let [buffer, start, skipped] = ["", from, 0];
  const headers = new HeaderFinder(2 * size.tokens);
  const take = (): Piece => {
    const piece = firstPiece(buffer, window, size, start);
    const next = piece.next ?? start + buffer.length;
    const header = headers.before(piece.text);
    headers.pass(buffer.slice(0, next - start));
    [buffer, start] = [buffer.slice(next - start), next];
    return header ? { ...piece, header } : piece;
  };
  for await (const chunk of source) {
    headers.pass(chunk.slice(0, Math.max(0, from - skipped)));
    buffer += chunk.slice(Math.max(0, from - skipped));
    skipped += chunk.length;
    while (buffer.length > window) yield take();
  }
  while (buffer !== "") yield take();
}

function firstPiece(text: string, window: number, size: PieceSize, start: number): Piece {
  let end = Math.min(text.length, window);
  for (;;) {
    if (end < text.length) end = boundariesIn(text, end / 2, end).at(-1) ?? atCharacter(text, end);
    const tokens = size.countTokens(text.slice(0, end));
    if (tokens > size.tokens && end > 2) {
      end = Math.max(2, Math.floor((end * size.tokens) / tokens));
      continue;
    }
    const piece = { text: text.slice(0, end), start };
    if (end === text.length) return piece;
    const earliest = end - Math.floor(end * Math.min(size.overlap / tokens, 0.5));
    // A boundary in the later half would leave too little to share.
    const next = boundariesIn(text, earliest, (earliest + end) / 2)[0] ?? atCharacter(text, earliest);
    return { ...piece, next: start + next };
  }
}

/** The offsets in a range that follow a boundary of the best kind that it has. */
function boundariesIn(text: string, from: number, to: number): number[] {
  const offset = Math.ceil(from);
  const part = text.slice(offset, to);
  for (const boundary of BOUNDARIES) {
    const found = Array.from(part.matchAll(boundary), (match) => offset + match.index + match[0].length);
    if (found.length > 0) return found;
  }
  return [];
}

/** The offset, moved on to the end of a word that it would split. It must be above 0. */
export function wordEnd(text: string, offset: number): number {
  const words = new Intl.Segmenter("en", { granularity: "word" }).segment(text);
  const { index, segment } = words.containing(offset - 1) as Intl.SegmentData;
  return index + segment.length;
}

/** The offset, moved by one where it would split a surrogate pair. It never becomes 0. */
function atCharacter(text: string, offset: number): number {
  return (text.codePointAt(offset - 1) ?? 0) > 0xffff ? offset + (offset > 1 ? -1 : 1) : offset;
}
