import { END } from "./grammar.ts";
import { advance, type State } from "./state.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Follows one generation through a constraint, token by token. */
export class Matcher {
  #current: State;
  readonly #vocabulary: Vocabulary;
  #buffer: Uint32Array | undefined;
  /** The state that `buffer` was filled for. Inside a free string, that lasts for many tokens. */
  #masked: State | undefined;

  /** @internal */
  constructor(state: State, vocabulary: Vocabulary) {
    this.#current = state;
    this.#vocabulary = vocabulary;
  }

  /** @internal */
  get state(): State {
    return this.#current;
  }

  /**
   * The tokens that may come next: token t is bit `t & 31` of word `t >>> 5`. The next call reuses the array.
   */
  mask(): Uint32Array {
    this.#buffer ??= this.#vocabulary.emptyMask();
    const mask = this.#buffer;
    if (this.#masked === this.#current) return mask;
    mask.fill(0);
    this.#current.fillMask(this.#vocabulary, mask);
    if (this.#current.canEnd) {
      for (const token of this.#vocabulary.endTokens) mask[token >>> 5] |= 1 << (token & 31);
    }
    this.#masked = this.#current;
    return mask;
  }

  /** Moves past the token. Returns false, and stays where it was, if the token is not allowed. */
  accept(token: number): boolean {
    const next = this.after(token);
    if (next === undefined) return false;
    this.#current = next;
    return true;
  }

  /** Whether the text so far is complete. The end tokens are in the mask exactly when it is. */
  canEnd(): boolean {
    return this.#current.canEnd;
  }

  /** Whether the token is in the mask, without building the mask. */
  allows(token: number): boolean {
    return this.after(token) !== undefined;
  }

  /** @internal The state that the token would lead to. */
  after(token: number): State | undefined {
    const bytes = this.#vocabulary.bytes(token);
    if (bytes !== null) return advance(this.#current, bytes);
    return this.#current.canEnd && this.#vocabulary.endTokens.includes(token) ? END : undefined;
  }
}

/** @internal Whether some token begins with `bytes` and goes on with more that `state` can read. */
export function canExtend({ trie }: Vocabulary, bytes: Uint8Array, state: State): boolean {
  const readsTokenBelow = (node: number, current: State): boolean => {
    for (let child = node + 1; child < trie.end(node); child = trie.end(child)) {
      const byte = trie.byte(child);
      const next = current.step(byte);
      if (next === undefined || current.isRespelling(byte)) continue;
      if (trie.token(child) >= 0 || readsTokenBelow(child, next)) return true;
    }
    return false;
  };
  const node = bytes.reduce((parent, byte) => (parent < 0 ? parent : trie.child(parent, byte)), 0);
  return node >= 0 && readsTokenBelow(node, state);
}
