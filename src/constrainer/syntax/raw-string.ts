// A raw string has no escapes, and ends at a delimiter. While the delimiter is being written it may still
// turn out to be text, so both readings are followed until one of them is complete.

import { preferred } from "../grammar.ts";
import { type Markup, readMarkup, splitLeadingSpace } from "../markup.ts";
import { advance, type Milestone, State, utf8 } from "../state.ts";
import { CharacterState } from "../text/character-state.ts";
import { escapeText } from "../text/characters.ts";
import type { Vocabulary } from "../vocabulary.ts";
import type { StringState } from "./json/string-state.ts";
import type { StringMasks } from "./string-masks.ts";
import { type Continuation, finish, finished, type Translation } from "./translation.ts";

/** Before a forbidden text, it forbids that only at the start. It is a lone surrogate, which no string holds. */
export const AT_START = "\ud800";

export interface RawStyle {
  /** Reads the delimiter, and is given the JSON with the string closed. */
  readonly close: Continuation;
  /** What the text must not hold, unless the schema lists such a string or its shortest one needs it. */
  readonly forbidden: readonly string[];
  readonly masks: StringMasks;
}

/** Inside a raw string. `json` is inside a JSON string. */
export class RawString extends CharacterState {
  readonly quoted = false;
  private closed: State | undefined | null = null;

  constructor(
    readonly json: Translation,
    private readonly style: RawStyle,
    /** The longest suffix of the text that is a prefix of a forbidden string. */
    private readonly tail = AT_START,
  ) {
    super();
  }

  override step(byte: number): State | undefined {
    // Prefer the reading that closes the string, so that whitespace before a closing tag belongs to the tag.
    const readings = [this.closing()?.step(byte), super.step(byte)].filter((state) => state !== undefined);
    return readings.length === 0 ? undefined : preferred(readings);
  }

  take(codePoint: number): State | undefined {
    const { json, style } = this;
    const next = this.string.take(codePoint);
    if (next === undefined) return undefined;
    const character = String.fromCodePoint(codePoint);
    let tail = this.tail + character;
    if (style.forbidden.some((text) => tail.endsWith(text)) && !needs(json, character)) return undefined;
    while (tail !== "" && !style.forbidden.some((text) => text.startsWith(tail))) tail = tail.slice(1);
    return new RawString(json.extend(next, escapeText(character)), style, tail);
  }

  firstIn(first: number, last: number): number {
    let codePoint = this.string.firstIn(first, last);
    while (codePoint >= 0 && !this.take(codePoint)) {
      codePoint = codePoint < last ? this.string.firstIn(codePoint + 1, last) : -1;
    }
    return codePoint;
  }

  towardEnd(): Uint8Array {
    const rest = restOfString(this.json);
    return rest === "" ? (this.closing() as State).towardEnd() : utf8(rest);
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    this.style.masks.fill(this, this.json.state, vocabulary, mask);
  }

  override isRespelling(byte: number): boolean {
    return super.step(byte) === undefined && (this.closing()?.isRespelling(byte) ?? false);
  }

  override get milestone(): Milestone | undefined {
    return this.json.state.milestone;
  }

  private get string(): StringState<unknown> {
    return this.json.state as StringState<unknown>;
  }

  private closing(): State | undefined {
    if (this.closed === null) {
      const json = this.json.write('"');
      this.closed = json && this.style.close(json);
    }
    return this.closed;
  }
}

/** Whether the schema needs this character next in a string. Refusing it would leave a dead end. */
export function needs(json: Translation, character: string): boolean {
  return (json.state as StringState<unknown>).lists(character) || restOfString(json).startsWith(character);
}

/** A short way to finish the string that `json` is inside of, as plain text. */
export function restOfString(json: Translation): string {
  return JSON.parse(`"${json.towardEnd()}`);
}

class FirstToFinish extends State {
  constructor(
    private readonly inner: State,
    private readonly next: Continuation,
    private readonly masks: StringMasks,
  ) {
    super();
  }

  step(byte: number): State | undefined {
    const inner = this.inner.step(byte);
    const json = inner && finished(inner);
    return json ? this.next(json) : inner && new FirstToFinish(inner, this.next, this.masks);
  }

  /** Stops where some reading is complete, which may be before the one that the ending was made for. */
  towardEnd(): Uint8Array {
    const bytes = this.inner.towardEnd();
    let length = 0;
    for (let state = this.inner; length < bytes.length && !finished(state); length++) {
      state = advance(state, bytes.subarray(length, length + 1)) as State;
    }
    return bytes.subarray(0, length);
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    this.masks.fill(this, this.inner, vocabulary, mask);
  }

  override isRespelling(byte: number): boolean {
    return this.inner.isRespelling(byte);
  }

  override get milestone(): Milestone | undefined {
    return this.inner.milestone;
  }

  override readings(): readonly State[] {
    return this.inner.readings();
  }
}

/** Follows every reading of `inner` until one reaches `finish`. Only that one goes on, to `next`. */
export function firstToFinish(inner: State, next: Continuation, masks: StringMasks): State {
  return new FirstToFinish(inner, next, masks);
}

/** Reads a raw string up to a delimiter, and the delimiter. */
export function rawUpTo(
  delimiter: Markup,
  forbidden: readonly string[],
  masks: StringMasks,
): (json: Translation, next: Continuation) => State {
  const close: Continuation = (json) => readMarkup(delimiter, () => finish(json));
  return (json, next) => firstToFinish(new RawString(json, { close, forbidden, masks }), next, masks);
}

/** The text that would be taken for the delimiter. There is none where it needs a control token. */
export function textOfDelimiter(delimiter: Markup): string[] {
  const { space, rest } = splitLeadingSpace(delimiter);
  const [first = space, ...others] = rest;
  return typeof first === "string" && others.length === 0 ? [first] : [];
}
