import { SuffixTrie } from "../constrainer/text/suffix-trie.ts";
import type { Input } from "../core/messages.ts";
import { contentText } from "../core/messages.ts";
import { once } from "../core/once.ts";
import type { MarkedString } from "../schema/validation/marked-strings.ts";
import { type Excerpt, placeExcerpts } from "./place-excerpts.ts";
import type { Quote } from "./results.ts";

interface Located extends Excerpt, Pick<Quote, "path" | "message"> {
  /** Where its message begins in the index. */
  readonly offset: number;
}

/** The texts of a request that may be quoted: those of its user and tool messages. */
export class QuoteSource {
  readonly index = once(() => SuffixTrie.of(this.texts));
  /** By the message's index. Empty for those that may not be quoted. */
  private readonly texts: readonly string[];

  /** @param from With `"turn"`, only the latest user message and the tool results after it. */
  constructor(input: Input, from: "conversation" | "turn" = "conversation") {
    const messages = typeof input === "string" ? [{ role: "user", content: input }] : input;
    const first = from === "turn" ? messages.findLastIndex(({ role }) => role === "user") : 0;
    this.texts = messages.map(({ role, content }, index) =>
      index >= first && (role === "user" || role === "tool") ? contentText(content) : "",
    );
  }

  get length(): number {
    return this.texts.reduce((sum, { length }) => sum + length, 0);
  }

  /** Where each string stands, in the latest message that holds it whole. One that is no excerpt is left out. */
  locate(strings: readonly Pick<MarkedString, "path" | "text">[]): Quote[] {
    const records = new Map<string, Located[]>();
    for (const { path, text } of strings) {
      const located = this.find(path, text);
      // A record is an item of a list, or else the whole value.
      const owner = /^.*\/\d+(?=\/|$)/.exec(path)?.[0] ?? "";
      if (located && !records.get(owner)?.push(located)) records.set(owner, [located]);
    }
    if (records.size === 0) return [];
    const starts = placeExcerpts(this.index().text, [...records.values()]).flat();
    const quotes = [...records.values()].flat().map(({ path, message, offset, length }, index) => {
      const start = starts[index] - offset;
      return [path, { path, message, start, end: start + length }] as const;
    });
    const byPath = new Map(quotes);
    return strings.flatMap(({ path }) => byPath.get(path) ?? []);
  }

  private find(path: string, excerpt: string): Located | undefined {
    const starts = [...this.index().placesOf(excerpt).sort()];
    if (starts.length === 0) return undefined;
    // In the index, one separator follows each text.
    let [message, offset] = [0, 0];
    while (offset + this.texts[message].length < starts[starts.length - 1])
      offset += this.texts[message++].length + 1;
    return {
      path,
      message,
      offset,
      length: excerpt.length,
      starts: starts.filter((start) => start >= offset),
    };
  }
}
