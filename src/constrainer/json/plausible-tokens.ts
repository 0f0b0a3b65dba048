import type { TokenTrie } from "../token-trie.ts";
import type { Vocabulary } from "../vocabulary.ts";

/** A string is a key, a value inside a container, or a whole document. */
export type StringPlace = "key" | "element" | "root";

/** Inside a string, or `between` the strings of a container. */
type Place = StringPlace | "between";

const CONTENT = String.raw`(?:[^"\\]|\\.)*`;
const VALUE_START = String.raw`\s*(?:$|["{[\-\dtfn])`;
const CONSTANT = "t(?:$|r(?:$|u))|f(?:$|a(?:$|l(?:$|s)))|n(?:$|u(?:$|l))";
const NUMBER_PART = String.raw`[+.](?:$|\d)|[eE](?:$|[-+\d])`;

/** What a token there can begin with, as far as JSON's syntax alone tells. Bytes are read as Latin-1. */
const PLAUSIBLE: Readonly<Record<Place, RegExp>> = {
  key: new RegExp(String.raw`^${CONTENT}(?:\\?$|"\s*(?:$|:${VALUE_START}))`, "s"),
  element: new RegExp(String.raw`^${CONTENT}(?:\\?$|"\s*(?:$|[\]}]|,${VALUE_START}))`, "s"),
  root: /^/,
  between: new RegExp(
    String.raw`^(?:${NUMBER_PART}|\s*(?:$|["{}[\]\d]|-(?:$|\d)|[,:]${VALUE_START}|${CONSTANT}))`,
  ),
};

const tries = new WeakMap<Vocabulary, Partial<Record<Place, TokenTrie>>>();

/** The few tokens worth trying at a place. Inside a string that counts only those with a quote. */
export function plausibleTokens(vocabulary: Vocabulary, place: Place): TokenTrie {
  let known = tries.get(vocabulary);
  if (known === undefined) {
    known = {};
    tries.set(vocabulary, known);
  }
  known[place] ??= vocabulary.trieOf(
    (text) => (place === "between" || text.includes('"')) && PLAUSIBLE[place].test(text),
  );
  return known[place];
}
