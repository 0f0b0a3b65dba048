import { SuffixTrie } from "../constrainer/text/suffix-trie.ts";
import type { Input } from "../core/messages.ts";
import { contentText } from "../core/messages.ts";
import { once } from "../core/once.ts";
import type { MarkedString } from "../schema/validation/marked-strings.ts";
import type { Quote } from "./results.ts";

type Place = Omit<Quote, "path">;

/** The texts of a request that may be quoted: those of its user and tool messages. */
export class QuoteSource {
  readonly index = once(() => SuffixTrie.of(this.#texts));
  /** By the message's index. Empty for those that may not be quoted. */
  readonly #texts: readonly string[];

  /** @param from With `"turn"`, only the latest user message and the tool results after it. */
  constructor(input: Input, from: "conversation" | "turn" = "conversation") {
    const messages = typeof input === "string" ? [{ role: "user", content: input }] : input;
    const first = from === "turn" ? messages.findLastIndex(({ role }) => role === "user") : 0;
    this.#texts = messages.map(({ role, content }, index) =>
      index >= first && (role === "user" || role === "tool") ? contentText(content) : "",
    );
  }

  get length(): number {
    return this.#texts.reduce((sum, { length }) => sum + length, 0);
  }

  /**
   * Where each string stands. One that is no excerpt is left out.
   *
   * Equal excerpts may stand in many places, and the model does not say which it meant. The strings of one object
   * tend to stand together, and objects in the order of the text. So the rarest string of an object takes its
   * next free place, and the others the nearest to that.
   */
  locate(strings: readonly MarkedString[]): Quote[] {
    const groups = new Map<string, { path: string; places: Place[] }[]>();
    for (const { path, text } of strings) {
      const string = { path, places: this.#placesOf(text) };
      const owner = /\/\d+$/.test(path) ? path : path.slice(0, path.lastIndexOf("/"));
      if (string.places.length > 0 && !groups.get(owner)?.push(string)) groups.set(owner, [string]);
    }
    const chosen = new Map<string, Place>();
    const taken = new Set<string>();
    let previous: Place | undefined;
    for (const group of groups.values()) {
      const { places } = group.reduce((a, b) => (b.places.length < a.places.length ? b : a));
      const free = places.filter((place) => !taken.has(keyOf(place)));
      const anchor = free.find(({ start }) => start >= (previous?.start ?? 0)) ?? free[0] ?? places[0];
      for (const string of group) chosen.set(string.path, nearest(string.places, anchor));
      taken.add(keyOf(anchor));
      previous = anchor;
    }
    return strings.flatMap(({ path }) => {
      const place = chosen.get(path);
      return place ? { path, ...place } : [];
    });
  }

  /** In the latest message that holds the excerpt whole. */
  #placesOf(excerpt: string): Place[] {
    const starts = [...this.index().placesOf(excerpt).sort()];
    if (starts.length === 0) return [];
    // In the index, one separator follows each text.
    let [message, offset] = [0, 0];
    while (offset + this.#texts[message].length < starts[starts.length - 1])
      offset += this.#texts[message++].length + 1;
    return starts
      .filter((start) => start >= offset)
      .map((start) => ({ message, start: start - offset, end: start - offset + excerpt.length }));
  }
}

function keyOf({ message, start, end }: Place): string {
  return `${message} ${start} ${end}`;
}

function nearest(places: readonly Place[], anchor: Place): Place {
  const gap = ({ start, end }: Place): number => Math.max(start - anchor.end, anchor.start - end, 0);
  return places.reduce((best, place) => (gap(place) < gap(best) ? place : best));
}
