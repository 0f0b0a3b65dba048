import type { TokenTrie } from "../token-trie.ts";
import type { Vocabulary } from "../vocabulary.ts";

/** A string is a key, a value inside a container, or a whole document. */
export type StringPlace = "key" | "element" | "root";

const CONTENT = String.raw`(?:[^"\\]|\\.)*`;
const VALUE_START = String.raw`\s*(?:$|["{[\-\dtfn])`;

/** Tokens that begin inside such a string, as far as JSON's syntax alone lets them. Read as Latin-1. */
const PLAUSIBLE: Readonly<Record<StringPlace, RegExp>> = {
  key: new RegExp(String.raw`^${CONTENT}(?:\\?$|"\s*(?:$|:${VALUE_START}))`, "s"),
  element: new RegExp(String.raw`^${CONTENT}(?:\\?$|"\s*(?:$|[\]}]|,${VALUE_START}))`, "s"),
  root: /^/,
};

const tries = new WeakMap<Vocabulary, Partial<Record<StringPlace, TokenTrie>>>();

/** The tokens with a quote that are worth trying inside a string. Most are source code, such as `");`. */
export function exitTrie(vocabulary: Vocabulary, place: StringPlace): TokenTrie {
  let known = tries.get(vocabulary);
  if (known === undefined) {
    known = {};
    tries.set(vocabulary, known);
  }
  known[place] ??= vocabulary.trieOf(
    vocabulary.quoteTokens.filter((token) =>
      PLAUSIBLE[place].test(String.fromCharCode(...(vocabulary.bytes(token) ?? []))),
    ),
  );
  return known[place];
}
