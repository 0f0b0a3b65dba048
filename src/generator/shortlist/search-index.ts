import { LRUCache } from "lru-cache";
import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { MAX_INDEXED_CHARACTERS, MAX_QUERY_CHARACTERS } from "../../core/limits.ts";
import { isObject } from "../../core/option-rules.ts";
import type { FunctionDescription } from "../../prompters/prompter.ts";
import { wordsOf } from "./words.ts";

/** Gives the names of the functions that share a word with a query, the best first. */
export type Search = (query: string) => string[];

/** The textbook's BM25. MiniSearch's default adds a constant for each match, which favours common words. */
const BM25 = { k: 1.2, b: 0.75, d: 0 };

/** By content, since a server or a program brings the same functions again for each request. */
const indexes = new LRUCache<string, MiniSearch>({ max: 16, maxSize: 2 * MAX_INDEXED_CHARACTERS });

export function searchOver(functions: readonly FunctionDescription[]): Search {
  const share = MAX_INDEXED_CHARACTERS / functions.length;
  const documents = functions.map((each) => ({ id: each.name, text: textOf(each).slice(0, share) }));
  const key = JSON.stringify(documents);
  const index = indexes.get(key) ?? buildIndex(documents);
  indexes.set(key, index, { size: key.length });
  return (query) =>
    index
      .search(bothEnds(query), { bm25: BM25, tokenize: (text) => [...new Set(wordsOf(text))] })
      // MiniSearch multiplies a score by the number of words matched, which favours wordy functions.
      .map(({ id, score, queryTerms }) => ({ name: String(id), score: score / queryTerms.length }))
      .sort((a, b) => b.score - a.score)
      .map(({ name }) => name);
}

function buildIndex(documents: readonly { id: string; text: string }[]): MiniSearch {
  const index = new MiniSearch({ fields: ["text"], tokenize: wordsOf, processTerm: (word) => stemmer(word) });
  index.addAll(documents);
  return index;
}

/** The name stands twice, to weigh more than the rest. */
function textOf({ name, description, parameters }: FunctionDescription): string {
  const texts: unknown[] = [name, name, description];
  // A set, since the parts of a schema may be shared.
  const parts = new Set<object>([parameters]);
  for (const part of parts) {
    const schema: { description?: unknown; properties?: unknown; enum?: unknown } = part;
    texts.push(Object.keys(schema.properties ?? {}), schema.description, schema.enum);
    for (const inner of Object.values(part)) if (isObject(inner)) parts.add(inner);
  }
  return texts
    .flat()
    .filter((text) => typeof text === "string")
    .join("\n");
}

/** What is asked stands before or after a long pasted text. */
function bothEnds(query: string): string {
  if (query.length <= MAX_QUERY_CHARACTERS) return query;
  return `${query.slice(0, MAX_QUERY_CHARACTERS / 2)}\n${query.slice(-MAX_QUERY_CHARACTERS / 2)}`;
}
