import { InvalidArgumentError } from "../core/errors.ts";
import { type PackedTokens, TokenTrie, TRIE_CAPACITY } from "./token-trie.ts";

const MAX_TOKEN_BYTES = 2048;

export interface VocabularyOptions {
  /** Every token that ends a generation. They are never read as text. */
  readonly endTokens: readonly number[];
}

/**
 * A model's tokens as bytes, indexed for masking. Build one per model and share it.
 * @example
 * const bytes = Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte));
 * const vocabulary = new Vocabulary([...bytes, null], { endTokens: [256] });
 */
export class Vocabulary {
  readonly size: number;
  readonly endTokens: readonly number[];
  /** @internal The length of the longest token, in bytes. */
  readonly longestToken: number;
  /** @internal Every token that is text. */
  readonly trie: TokenTrie;
  readonly #packed: PackedTokens;

  /** @param tokenBytes The bytes of each token by id, or null for a control token. */
  constructor(tokenBytes: readonly (Uint8Array | null)[], { endTokens }: VocabularyOptions) {
    this.size = tokenBytes.length;
    this.endTokens = [...new Set(endTokens)];
    const unknown = endTokens.findIndex((token) => !this.#has(token));
    if (unknown >= 0) {
      throw new InvalidArgumentError(`End token ${endTokens[unknown]} is not among the ${this.size} tokens`);
    }

    const texts = tokenBytes.slice();
    for (const token of endTokens) texts[token] = null;
    this.longestToken = texts.reduce((longest, bytes) => Math.max(longest, bytes?.length ?? 0), 0);
    const byteCount = texts.reduce((sum, bytes) => sum + (bytes?.length ?? 0), 0);
    if (Math.max(this.size, byteCount) > TRIE_CAPACITY || this.longestToken > MAX_TOKEN_BYTES) {
      throw new InvalidArgumentError(
        `A vocabulary holds at most ${TRIE_CAPACITY} tokens and bytes, and ${MAX_TOKEN_BYTES} bytes a token`,
      );
    }

    const data = new Uint8Array(byteCount);
    const offsets = new Uint32Array(this.size + 1);
    const textTokens: number[] = [];
    for (let token = 0; token < this.size; token++) {
      const bytes = texts[token];
      offsets[token + 1] = offsets[token] + (bytes?.length ?? 0);
      if (!bytes?.length) continue;
      data.set(bytes, offsets[token]);
      textTokens.push(token);
    }
    this.#packed = { data, offsets };
    this.trie = new TokenTrie(this.#packed, textTokens);
  }

  /** The token's bytes, or null where it is no text: a control token, an end token or an unknown id. */
  bytes(token: number): Uint8Array | null {
    const { data, offsets } = this.#packed;
    if (!this.#has(token) || offsets[token] === offsets[token + 1]) return null;
    return data.subarray(offsets[token], offsets[token + 1]);
  }

  /** @internal The text tokens that pass a test, which sees each byte as one character. */
  textsWhere(passes: (text: string) => boolean): { token: number; text: string }[] {
    const { data, offsets } = this.#packed;
    const all = new TextDecoder("utf-16le").decode(new Uint16Array(data));
    const found: { token: number; text: string }[] = [];
    for (let token = 0; token < this.size; token++) {
      const text = all.slice(offsets[token], offsets[token + 1]);
      if (text !== "" && passes(text)) found.push({ token, text });
    }
    return found;
  }

  /** @internal A trie of some text tokens, each without its first `skip` bytes. */
  trieOf(members: readonly { readonly token: number; readonly skip?: number }[]): TokenTrie {
    const skips = new Map(members.map(({ token, skip = 0 }) => [token, skip]));
    return new TokenTrie(this.#packed, [...skips.keys()], skips);
  }

  /** @internal A mask with no token in it. */
  emptyMask(): Uint32Array {
    return new Uint32Array(Math.ceil(this.size / 32));
  }

  /** @internal The longest-match tokens for the bytes, or undefined where a byte has no token. */
  spell(bytes: Uint8Array): number[] | undefined {
    const tokens: number[] = [];
    for (let start = 0; start < bytes.length; ) {
      let longest = -1;
      for (let node = 0, index = start; index < bytes.length; index++) {
        node = this.trie.child(node, bytes[index]);
        if (node < 0) break;
        if (this.trie.token(node) < 0) continue;
        longest = this.trie.token(node);
        start = index + 1;
      }
      if (longest < 0) return undefined;
      tokens.push(longest);
    }
    return tokens;
  }

  #has(token: number): boolean {
    return Number.isInteger(token) && token >= 0 && token < this.size;
  }
}
