// Markup is the fixed text around names and values. The model may pick other whitespace in it at any step
// where it is sampled anyway. Jump-forward decoding writes the usual whitespace, so this costs no extra pass.

import { once } from "../core/once.ts";
import { controlBytes } from "./control-bytes.ts";
import { choice, literalBytes } from "./grammar.ts";
import { type Milestone, State, utf8 } from "./state.ts";

/** A small number that the model picks, such as a call's place in the conversation. */
export const COUNTER = Symbol("counter");
const COUNTS = Array.from({ length: 200 }, (_, count) => String(count));

/** Literal text, control tokens by id, and counters. No two strings are neighbours, and none is empty. */
export type Markup = readonly (string | number | typeof COUNTER)[];

/** Fixed bytes, a counter, or a gap with its usual whitespace. */
type Piece = Uint8Array | typeof COUNTER | string;

/** How many bytes longer than the usual whitespace a run may be, so that it cannot go on for ever. */
const EXTRA_WHITESPACE = 10;

/** Whitespace, and the places in JSON where an indenting writer would add some. */
const GAPS = /([ \t\r\n]+|(?<=[{[])(?=["{]))/;

function isWhitespace(byte: number): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

class Whitespace extends State {
  constructor(
    /** What is left of the usual whitespace. */
    private readonly usual: string,
    /** How many other bytes may still come. */
    private readonly extra: number,
    private readonly next: () => State,
    private readonly isText?: (byte: number) => boolean,
  ) {
    super();
  }

  override get canEnd(): boolean {
    return this.next().canEnd;
  }

  step(byte: number): State | undefined {
    const { usual, extra, next, isText } = this;
    if (byte === usual.charCodeAt(0)) return new Whitespace(usual.slice(1), extra, next, isText);
    return extra > 0 && this.isExtra(byte) ? new Whitespace("", extra - 1, next, isText) : next().step(byte);
  }

  override skipTo(byte: number): number {
    return byte <= 0x20 ? byte : this.next().skipTo(byte);
  }

  towardEnd(): Uint8Array {
    return this.usual === "" ? this.next().towardEnd() : utf8(this.usual);
  }

  override isRespelling(byte: number): boolean {
    if (this.usual !== "") return byte !== this.usual.charCodeAt(0);
    return this.isExtra(byte) || this.next().isRespelling(byte);
  }

  override get milestone(): Milestone | undefined {
    return this.usual === "" ? this.next().milestone : undefined;
  }

  override readings(): readonly State[] {
    return this.next().readings();
  }

  private isExtra(byte: number): boolean {
    return isWhitespace(byte) && !this.isText?.(byte);
  }
}

/** Inside a literal, this is enough for a line break and several levels of indentation. */
const MAX_INDENTATION = 40;

/**
 * The usual whitespace inside a literal, or any other, and then `next`.
 * @param isText Whether `next` needs this byte of whitespace for itself.
 */
export function readSpace(usual: string, next: () => State, isText?: (byte: number) => boolean): State {
  return new Whitespace(usual, MAX_INDENTATION, once(next), isText);
}

/** The whitespace allowed before markup: exactly its own, its own or none, or any. */
export type Leading = "exact" | "optional" | "free";

/** Reads the markup and then `next`. Trailing whitespace is exact, since a raw value may follow it. */
export function readMarkup(markup: Markup, next: () => State, leading: Leading = "exact"): State {
  const { space, spaceBytes, pieces } = parse(markup);
  if (pieces.length === 0) return literalBytes(spaceBytes, next);
  const solid = once(() => readPieces(pieces, next));
  if (leading === "exact") return literalBytes(spaceBytes, solid);
  return new Whitespace(space, leading === "free" ? EXTRA_WHITESPACE + space.length : 0, solid);
}

interface Parsed {
  readonly space: string;
  readonly spaceBytes: Uint8Array;
  readonly pieces: readonly Piece[];
}

/** A raw string's delimiter is tried after every character of every token in a mask. */
const parsed = new WeakMap<Markup, Parsed>();

function parse(markup: Markup): Parsed {
  let known = parsed.get(markup);
  if (!known) {
    const { space, rest } = splitLeadingSpace(markup);
    known = { space, spaceBytes: utf8(space), pieces: piecesOf(rest) };
    parsed.set(markup, known);
  }
  return known;
}

function piecesOf(markup: Markup): Piece[] {
  const pieces = markup.flatMap((piece): Piece[] => {
    if (typeof piece !== "string") return [piece === COUNTER ? piece : controlBytes(piece)];
    return piece
      .split(GAPS)
      .flatMap((text, index): Piece[] => (index % 2 ? [text] : text === "" ? [] : [utf8(text)]));
  });
  const last = pieces[pieces.length - 1];
  return typeof last === "string" ? pieces.with(-1, utf8(last)) : pieces;
}

function readPieces([first, ...others]: readonly Piece[], next: () => State): State {
  if (first === undefined) return next();
  const rest = once(() => readPieces(others, next));
  if (first === COUNTER) return choice(COUNTS, rest);
  return typeof first === "string"
    ? new Whitespace(first, EXTRA_WHITESPACE + first.length, rest)
    : literalBytes(first, rest);
}

export function splitLeadingSpace(markup: Markup): { space: string; rest: Markup } {
  const [first, ...others] = markup;
  if (typeof first !== "string") return { space: "", rest: markup };
  const solid = first.replace(/^[ \t\r\n]+/, "");
  return { space: first.slice(0, first.length - solid.length), rest: joinMarkup([solid], others) };
}

export function joinMarkup(...markups: readonly Markup[]): Markup {
  const pieces: Markup[number][] = [];
  for (const piece of markups.flat()) {
    const last = pieces.at(-1);
    if (typeof piece === "string" && typeof last === "string") pieces[pieces.length - 1] = last + piece;
    else if (piece !== "") pieces.push(piece);
  }
  return pieces;
}
