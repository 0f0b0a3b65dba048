import type { Slot } from "./syntax/json/slot.ts";
import type { TokenTrie } from "./token-trie.ts";
import type { Vocabulary } from "./vocabulary.ts";

/**
 * A position in a language, read byte by byte. States never change, so a trie walk backtracks by
 * dropping them. Every state can reach an end: `step` refuses a byte that leads to a dead end.
 */
export abstract class State {
  /** The state after the byte, or undefined where the byte cannot come next. */
  abstract step(byte: number): State | undefined;

  /** Some bytes that lead closer to an end. Called only where `canEnd` is false. */
  abstract towardEnd(): Uint8Array;

  get canEnd(): boolean {
    return false;
  }

  /** Whether `step` would take the byte. Most nodes of a trie are leaves, where no state is needed. */
  reads(byte: number): boolean {
    return this.step(byte) !== undefined;
  }

  /** The first byte from this one on that might be read, or 256. It lets a search pass over the others. */
  skipTo(byte: number): number {
    return byte;
  }

  /** Whether any run of up to `length` bytes from these groups of a trie is sure to be read. */
  readsAll(_groups: number, _length: number): boolean {
    return false;
  }

  /** Writes the text tokens that may come next into an empty mask. */
  fillMask(vocabulary: Vocabulary, mask: Uint32Array): void {
    allowTokens(vocabulary.trie, 0, this, mask);
  }

  /** Whether the byte only begins an unusual spelling, such as a needless escape or extra whitespace. */
  isRespelling(_byte: number): boolean {
    return false;
  }

  /** Set at places from which a long ending may follow. See `long-endings.ts`. */
  get milestone(): Milestone | undefined {
    return undefined;
  }

  /** Set just before the first byte of a value. */
  get nextSlot(): Slot | undefined {
    return undefined;
  }

  /** The alternative parses that this state follows in parallel, in order of preference. */
  readings(): readonly State[] {
    return [this];
  }
}

/** A point inside an object, an array or a string that can be compared with other points in the same one. */
export interface Milestone {
  /** Stands for the value that it lies in. */
  readonly place: object;
  /** The number of containers around that value. */
  readonly depth: number;
  /** Whether the ending from here needs nothing that the ending from an earlier point of the place did not. */
  isPast(earlier: this): boolean;
}

/** Sets the bit of every token below `node` whose remaining bytes `state` can read. */
export function allowTokens(trie: TokenTrie, node: number, state: State, mask: Uint32Array): void {
  for (let child = node + 1, end = trie.end(node); child < end; child = trie.end(child)) {
    if (trie.end(child) === child + 1) {
      if (state.reads(trie.byte(child))) trie.allow(child, mask);
      continue;
    }
    const next = state.step(trie.byte(child));
    if (next === undefined) continue;
    const isWholeSubtree = next.readsAll(trie.groupsBelow(child), trie.height(child));
    trie.allow(child, mask, isWholeSubtree ? trie.end(child) : child + 1);
    if (!isWholeSubtree) allowTokens(trie, child, next, mask);
  }
}

export function advance(state: State, bytes: Uint8Array): State | undefined {
  let current: State | undefined = state;
  for (let index = 0; current !== undefined && index < bytes.length; index++) {
    current = current.step(bytes[index]);
  }
  return current;
}

/**
 * One short way to finish the text. Gives up, with more than `limit` bytes, once it is past the limit.
 * `stopsAt` is asked between the pieces of the ending.
 */
export function endingOf(
  state: State,
  limit = Infinity,
  stopsAt?: (state: State, offset: number) => boolean,
): Uint8Array {
  const ending: number[] = [];
  for (let current = state; !current.canEnd && ending.length <= limit; ) {
    if (stopsAt?.(current, ending.length)) break;
    const bytes = current.towardEnd();
    const next = advance(current, bytes);
    if (next === undefined || bytes.length === 0) throw new Error("A constraint refused its own ending");
    for (const byte of bytes) ending.push(byte);
    current = next;
  }
  return Uint8Array.from(ending);
}

// Bounds the work for a long forced text; the rest is found by the next call.
const MAX_FORCED_RUN = 4096;

/** The bytes that must come next, up to the first real choice. Jump-forward decoding appends them. */
export function forcedBytes(state: State): Uint8Array {
  const forced: number[] = [];
  for (let current = state; !current.canEnd && forced.length < MAX_FORCED_RUN; ) {
    const byte = onlyByte(current);
    if (byte === undefined) break;
    forced.push(byte);
    current = current.step(byte) as State;
  }
  return Uint8Array.from(forced);
}

function onlyByte(state: State): number | undefined {
  let only: number | undefined;
  for (let byte = state.skipTo(0); byte < 256; byte = state.skipTo(byte + 1)) {
    if (!state.reads(byte) || state.isRespelling(byte)) continue;
    if (only !== undefined) return undefined;
    only = byte;
  }
  return only;
}

const encoder = new TextEncoder();

export function utf8(text: string): Uint8Array {
  return encoder.encode(text);
}

/** The item with the lowest cost; the first of several. A lone item's cost is not computed. */
export function cheapest<T>(items: readonly T[], cost: (item: T) => number): T {
  if (items.length === 1) return items[0];
  const costs = items.map(cost);
  return items[costs.reduce((best, each, index) => (each < costs[best] ? index : best), 0)];
}
