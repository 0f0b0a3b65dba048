// Puts what the model meant into the result, in bytes that the mask allows.

import type { Model } from "../../models/model.ts";
import type { Decoding, WrittenToken } from "../decode/decoding.ts";
import type { Refusal, Ruling } from "../decode/referee.ts";
import type { ScriptCursor } from "../script/script-cursor.ts";
import { bytesOf, tokenizeBytes } from "../tokenize.ts";
import type { BegunValue } from "./begun-value.ts";
import type { Wish } from "./probe.ts";
import { binaryOf, bytesIn, type Literal, type Scalar, writeLiteral } from "./scalar.ts";

/** A refusal, followed to the byte of the token that is refused. */
export interface Dispute extends Refusal<ScriptCursor> {
  readonly model: Model;
  readonly run: Decoding<ScriptCursor>;
  /** The cursor before that byte. */
  readonly at: ScriptCursor;
  /** The token's bytes before it, and from it on. */
  readonly allowed: string;
  readonly refused: string;
}

export function disputeOver(
  model: Model,
  run: Decoding<ScriptCursor>,
  refusal: Refusal<ScriptCursor>,
): Dispute {
  const { token } = refusal.picks[0];
  const bytes = model.vocabulary.endTokens.includes(token) ? "" : binaryOf(bytesOf(model, token));
  let at = run.cursor;
  let length = 0;
  for (; length < bytes.length; length++) {
    const next = at.advance(bytesIn(bytes[length]));
    if (!next) break;
    at = next;
  }
  return { ...refusal, model, run, at, allowed: bytes.slice(0, length), refused: bytes.slice(length) };
}

/** Whether the result already says all of the scalar, and may end it there. */
export function isWrittenWhole({ run, at }: Dispute, value: BegunValue, scalar: Scalar): boolean {
  const { kind, length, isWhole, firstClose } = scalar;
  const { written, start } = value;
  // The model's own choice among the tokens that begin with the closing quote is better than one that is put in.
  const isSaid = start + length - (kind === "quoted" ? 1 : 0) <= run.cursor.offset;
  if (
    scalar.isUnclosed ||
    written === "" ||
    length > written.length ||
    !isSaid ||
    !(isWhole || firstClose !== undefined)
  )
    return false;
  return (
    length < written.length ||
    (kind === "bare" ? endsNumber(at) : kind === "quoted" || firstClose !== undefined)
  );
}

/** A number has no closing mark, so the mask has not passed it until something may follow. */
function endsNumber(cursor: ScriptCursor): boolean {
  return cursor.end() !== undefined || [...",]})"].some((closer) => cursor.advance(bytesIn(closer)));
}

/** Opens the list that the model forgot, so that `{` where a list is due does not lead to `[]`. */
export function openList(dispute: Dispute, { isEmpty }: BegunValue): Ruling<ScriptCursor> | undefined {
  const { model, run, at, allowed, refused, fits } = dispute;
  if (!isEmpty || !/^["'{\d-]/.test(refused) || !at.advance(bytesIn(`[${refused[0]}`))) return undefined;
  const { offset } = run.cursor;
  const bytes = bytesIn(`${allowed}[`);
  const [tokens, cursor] = [tokenizeBytes(model, bytes), run.cursor.advance(bytes)];
  if (!tokens || !cursor || !fits(cursor, tokens.length)) return undefined;
  const steps = tokens.map((token) => ({ token, offset, overruled: dispute.picks[0] }));
  return { revision: { offset, bytes, cursor, tokens: steps } };
}

/** A line break in a JSON string, or a backslash that begins no escape, is text that the model forgot to escape. */
export function escapeInText(dispute: Dispute, value: BegunValue): Ruling<ScriptCursor> | undefined {
  const { run, allowed, refused, picks, fits } = dispute;
  if (!value.takesFreeText || value.read()?.json === undefined) return undefined;
  const isAfterBackslash = /(?<!\\)(?:\\\\)*\\$/.test(value.written) && /^[^'ux\xff]/.test(refused);
  if (!isAfterBackslash && !/^[\t\r\n]/.test(refused)) return undefined;
  const escaped = refused.replace(/[\t\r\n]/g, (character) => JSON.stringify(character).slice(1, -1));
  const bytes = bytesIn(allowed + (isAfterBackslash ? "\\" : "") + escaped);
  const cursor = value.read()?.firstClose === undefined ? run.cursor.advance(bytes) : undefined;
  if (!cursor || !fits(cursor, 1)) return undefined;
  const { offset } = run.cursor;
  const step = { token: picks[0].token, offset, options: picks, isUnmasked: true };
  return { revision: { offset, bytes, cursor, tokens: [step] } };
}

export interface Substitution {
  readonly value: BegunValue;
  readonly wish: Wish;
  readonly literals: readonly Literal[];
  /** The factors of the confidence that the value gets. */
  readonly factors: readonly number[];
  /** The bytes before this offset may have been streamed. */
  readonly settled: number;
}

/** Writes the first of the literals that the mask allows. The model's context gets the wish as it wrote it. */
export function substitute(
  { model, run, allowed, picks, fits }: Dispute,
  { value, wish, literals, factors, settled }: Substitution,
): Ruling<ScriptCursor> | undefined {
  const start = value.start;
  const offset = Math.min(start, run.cursor.offset);
  const shown = value.written.slice(0, Math.max(0, settled - start));
  for (const literal of literals) {
    const spelt = writeLiteral(value, literal);
    const written = spelt.startsWith(shown) ? run.cursor.rewound(value).advance(bytesIn(spelt)) : undefined;
    if (!written || (/\d$/.test(spelt) && !endsNumber(written))) continue;

    const { length } = wish.scalar;
    const { tokens, tail: past } = tokensOf(model, wish, start + length - run.cursor.offset, written, offset);
    // An unclosed value has taken the markup after it for text.
    const tail = value.written.slice(length, Math.max(0, run.cursor.offset - start)) + past;
    const cursor = written.advance(bytesIn(tail));
    if (!cursor) continue;
    if (!fits(cursor, tokens.length)) return { isAboutValue: true, isCut: true };
    const [{ token }] = picks;
    const confidence = factors.map((probability) => ({
      token,
      offset: start,
      picks: [{ token, probability }],
    }));
    const bytes = bytesIn(allowed.slice(0, start - offset) + spelt + tail);
    return { revision: { offset, bytes, cursor, tokens, confidence } };
  }
  return undefined;
}

/** The tokens of a wish's first `length` bytes. The last keeps its `tail` past them if `cursor` allows that. */
function tokensOf(
  model: Model,
  wish: Wish,
  length: number,
  cursor: ScriptCursor,
  offset: number,
): { tokens: WrittenToken[]; tail: string } {
  const tokens: WrittenToken[] = [];
  let left = length;
  for (const pick of wish.tokens) {
    if (left <= 0) break;
    const bytes = bytesOf(model, pick.token);
    const tail = bytes.subarray(left);
    const isKept = tail.length === 0 || cursor.advance(tail) !== undefined;
    const own = isKept ? [pick.token] : (tokenizeBytes(model, bytes.subarray(0, left)) ?? []);
    tokens.push(...own.map((token) => ({ token, offset, options: [pick], isUnmasked: true })));
    if (isKept && tail.length > 0) return { tokens, tail: binaryOf(tail) };
    left -= bytes.length;
  }
  return { tokens, tail: "" };
}
