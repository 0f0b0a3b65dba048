import type { Term } from "../../shapes/term.ts";
import { allowTokens, cheapest, type Milestone, type State, utf8 } from "../../state.ts";
import { CharacterState } from "../../text/character-state.ts";
import { BACKSLASH, escapeText, LAST_CODE_POINT, QUOTE } from "../../text/characters.ts";
import { QuoteRecognizer } from "../../text/quotations.ts";
import {
  LanguageRecognizer,
  type Recognizer,
  type StringShape,
  startRecognizer,
  WordRecognizer,
} from "../../text/recognizer.ts";
import { allowInnerTokens } from "../../text/recognizer-masks.ts";
import type { WordRange } from "../../text/words.ts";
import { PLAIN_BYTES, type TokenTrie } from "../../token-trie.ts";
import type { Vocabulary } from "../../vocabulary.ts";
import { CLOSING_TOKENS, type StringPlace } from "./plausible-tokens.ts";
import type { Branch, Slot } from "./slot.ts";

/** Where a finished string goes: a key to its object, a value to its slot. */
export interface StringSink<Owner> {
  readonly needsText: boolean;
  readonly place: StringPlace;
  /** Whether two strings that no recognizer lists or excludes differ only in that neither may be repeated. */
  readonly treatsUnlistedAlike: boolean;
  close(owners: readonly Owner[], text: string): State;
  costAfter(owner: Owner, text: string): number;
  /** The string that an ending would write anyway, if it begins with `text`. */
  planned?(text: string): string | undefined;
  /** The number of containers around the string. */
  readonly depth: number;
  /** The milestone at the start of the string. */
  readonly milestone?: Milestone | undefined;
}

/** An ending compares this many keys at most, since the cost of each needs a plan. */
const MAX_KEYS = 32;

/** Inside a JSON string. */
export class StringState<Owner> extends CharacterState {
  readonly quoted = true;

  constructor(
    private readonly recognizers: readonly Recognizer<Owner>[],
    private readonly sink: StringSink<Owner>,
    private readonly text = "",
  ) {
    super();
  }

  override step(byte: number): State | undefined {
    if (byte !== QUOTE) return super.step(byte);
    const owners: Owner[] = [];
    for (const recognizer of this.recognizers) if (recognizer.accepts) owners.push(recognizer.owner);
    return owners.length === 0 ? undefined : this.sink.close(owners, this.text);
  }

  override reads(byte: number): boolean {
    if (byte !== QUOTE) return super.reads(byte);
    for (const recognizer of this.recognizers) if (recognizer.accepts) return true;
    return false;
  }

  override skipTo(byte: number): number {
    const next = byte < 0x80 ? this.firstIn(byte, 0x7f) : -1;
    const marks = byte <= QUOTE ? QUOTE : byte <= BACKSLASH ? BACKSLASH : 256;
    const beyondAscii = this.firstIn(0x80, 0x10ffff) < 0 ? 256 : Math.max(byte, 0x80);
    return Math.min(next < 0 ? beyondAscii : next, marks);
  }

  override readsAll(groups: number): boolean {
    return (
      (groups & ~PLAIN_BYTES) === 0 &&
      this.recognizers.some(
        (recognizer) => recognizer instanceof LanguageRecognizer && recognizer.takesAnything,
      )
    );
  }

  take(codePoint: number): StringState<Owner> | undefined {
    const { recognizers, sink } = this;
    let survivors: Recognizer<Owner>[] | undefined;
    let isUnchanged = !sink.needsText;
    for (const recognizer of recognizers) {
      const next = recognizer.next(codePoint);
      isUnchanged &&= next === recognizer;
      if (next === undefined) continue;
      if (survivors === undefined) survivors = [next];
      else survivors.push(next);
    }
    if (survivors === undefined || isUnchanged) return survivors && this;
    return new StringState(
      survivors,
      sink,
      sink.needsText ? this.text + String.fromCodePoint(codePoint) : "",
    );
  }

  firstIn(first: number, last: number): number {
    let lowest = -1;
    for (const recognizer of this.recognizers) {
      const codePoint = recognizer.firstIn(first, lowest < 0 ? last : lowest);
      if (codePoint === first) return first;
      if (codePoint >= 0) lowest = codePoint;
    }
    return lowest;
  }

  /** Up to `most` characters with which a quotation must go on, unless it ends. Undefined in any other string. */
  quotedAhead(most: number): string | undefined {
    const { recognizers } = this;
    return recognizers.every((each) => each instanceof QuoteRecognizer)
      ? recognizers[0].onlyWayOn(most)
      : undefined;
  }

  /** Whether `text` continues a string that the schema lists, such as an `enum` value or a property name. */
  lists(text: string): boolean {
    return this.listedAfter(text).length > 0;
  }

  /** Whether `text` completes such a listed string. */
  listsWhole(text: string): boolean {
    return this.listedAfter(text).some(({ isWord }) => isWord);
  }

  /** The rest of each listed string. */
  listed(): string[] {
    return this.listedAfter("").flatMap((range) => range.remainders());
  }

  private listedAfter(text: string): WordRange[] {
    return this.recognizers.flatMap((recognizer) =>
      recognizer instanceof WordRecognizer ? (recognizer.range.after(text) ?? []) : [],
    );
  }

  towardEnd(): Uint8Array {
    const planned = this.sink.planned?.(this.text);
    if (planned !== undefined) return utf8(`${escapeText(planned.slice(this.text.length))}"`);
    const most = this.sink.place === "key" ? MAX_KEYS : Infinity;
    const ways = this.recognizers.flatMap((recognizer) =>
      recognizer.remainders(most).map((rest) => ({ owner: recognizer.owner, rest })),
    );
    const { rest } = cheapest(
      ways,
      (way) => way.rest.length + this.sink.costAfter(way.owner, this.text + way.rest),
    );
    return utf8(`${escapeText(rest)}"`);
  }

  override get milestone(): Milestone | undefined {
    const { recognizers, sink } = this;
    if (sink.needsText) return this.text === "" ? sink.milestone : undefined;
    const [only] = recognizers;
    const isOpen = recognizers.length === 1 && only instanceof LanguageRecognizer && !only.excluded;
    return isOpen ? new StringMilestone(sink, sink.depth, only) : undefined;
  }

  override fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    allowInnerTokens(this.recognizers, true, vocabulary, mask);
    const { all, tails, deep } = CLOSING_TOKENS[this.sink.place](vocabulary);
    const closed = this.afterUnlisted(all.height(0));
    if (closed === undefined) {
      allowTokens(all, 0, this, mask);
      return;
    }
    // Hundreds of tokens reach the same state at the closing quote, so what follows the quote is walked once.
    tails.allow(0, mask);
    allowTokens(tails, 0, closed, mask);
    allowTokens(deep, 0, this, mask);
    StringState.redoListed(all, 0, this, mask);
  }

  /** The state after the closing quote, if it is the same for every unlisted ending of up to `length` characters. */
  private afterUnlisted(length: number): State | undefined {
    if (!this.sink.treatsUnlistedAlike) return undefined;
    for (const recognizer of this.recognizers) {
      if (recognizer instanceof LanguageRecognizer && !recognizer.takesAnyOf(length)) return undefined;
    }
    const unlisted = this.take(LAST_CODE_POINT);
    return unlisted && !unlisted.mayBeListed ? unlisted.step(QUOTE) : undefined;
  }

  /** Whether the text so far is too short, or begins a string that a recognizer lists or excludes. */
  private get mayBeListed(): boolean {
    return this.recognizers.some(
      (each) => !(each instanceof LanguageRecognizer) || each.excluded !== undefined || each.atLeast > 0,
    );
  }

  private get isListed(): boolean {
    return this.recognizers.some((each) => each.accepts !== each instanceof LanguageRecognizer);
  }

  /** Decides anew on the tokens whose heads complete a listed string. */
  private static redoListed(trie: TokenTrie, node: number, state: State, mask: Uint32Array): void {
    const isWhole = state instanceof StringState;
    if (isWhole && !state.mayBeListed) return;
    for (let child = node + 1, end = trie.end(node); child < end; child = trie.end(child)) {
      const byte = trie.byte(child);
      const closes = isWhole && byte === QUOTE;
      if (closes && !state.isListed) continue;
      if (isWhole && !closes && !state.mayList(byte)) continue;
      const next = state.step(byte);
      if (closes) trie.forbidSubtree(child, mask);
      if (next === undefined) continue;
      if (closes) {
        trie.allow(child, mask);
        allowTokens(trie, child, next, mask);
      } else {
        StringState.redoListed(trie, child, next, mask);
      }
    }
  }

  /** Whether the byte may continue a listed string. It spares building a state for most heads. */
  private mayList(byte: number): boolean {
    if (byte === BACKSLASH || byte >= 0x80) return true;
    return this.recognizers.some(
      (each) => ((each instanceof LanguageRecognizer ? each.excluded : each)?.firstIn(byte, byte) ?? -1) >= 0,
    );
  }

  override isRespelling(byte: number): boolean {
    if (byte !== BACKSLASH) return false;
    return (
      this.firstIn(0, 0x1f) < 0 && this.firstIn(QUOTE, QUOTE) < 0 && this.firstIn(BACKSLASH, BACKSLASH) < 0
    );
  }
}

class StringMilestone implements Milestone {
  constructor(
    readonly place: object,
    readonly depth: number,
    private readonly recognizer: LanguageRecognizer<unknown>,
  ) {}

  isPast({ recognizer: earlier }: this): boolean {
    const { dfa, state, atLeast } = this.recognizer;
    return dfa === earlier.dfa && state === earlier.state && atLeast <= earlier.atLeast;
  }
}

export function openString(slot: Slot, branches: readonly Branch<StringShape>[]): State | undefined {
  const recognizers = branches.flatMap(({ owner, reader }) => startRecognizer(reader, owner) ?? []);
  if (recognizers.length === 0) return undefined;
  return new StringState<Term>(recognizers, {
    needsText: slot.captures,
    place: slot.depth === 0 ? "root" : "element",
    treatsUnlistedAlike: !slot.affectsLater,
    depth: slot.depth,
    close: (met, text) => slot.fill(met, text),
    costAfter: (term) => slot.costAfter(term),
  });
}
