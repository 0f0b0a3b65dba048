// A quotation is followed in a suffix trie of the request and in the DFA of its pattern. A character is offered
// only if some occurrence of the excerpt can still end as a match at a boundary, so there is no dead end.

import type { CharacterSet } from "./characters.ts";
import { QuotationSearch, type QuotedStrings, type Run } from "./quotation-search.ts";
import type { SuffixTrie } from "./suffix-trie.ts";
import { firstIndex } from "./words.ts";

/** A quotation so far. Each exists once, so that what is found about it is found once. */
class Excerpt {
  private readonly longer = new Map<number, Excerpt | undefined>();
  private codePoints: readonly number[] | undefined;

  constructor(
    private readonly shape: QuotedStrings,
    readonly node: SuffixTrie,
    private readonly state: number,
    /** Its length in code points. */
    private readonly count: number,
    /** A shortest quotation that begins with it. */
    private readonly shortest: Run,
  ) {}

  get remainder(): string {
    return this.node.text.slice(this.shortest.start + this.node.length, this.shortest.end);
  }

  next(codePoint: number): Excerpt | undefined {
    const node = this.node.children.get(codePoint);
    if (node && !this.longer.has(codePoint)) this.longer.set(codePoint, this.extend(node, codePoint));
    return this.longer.get(codePoint);
  }

  firstIn(first: number, last: number): number {
    this.codePoints ??= [...this.node.children.keys()];
    const all = this.codePoints;
    let index = firstIndex(0, all.length, (each) => all[each] >= first);
    while (all[index] <= last && !this.next(all[index])) index++;
    return all[index] <= last ? all[index] : -1;
  }

  private extend(node: SuffixTrie, codePoint: number): Excerpt | undefined {
    const { shape, count } = this;
    const state = shape.dfa.next(this.state, codePoint);
    if (state < 0) return undefined;
    // An ending keeps to the quotation that it began with, also where another is as short.
    const isOnTheWay = this.remainder.codePointAt(0) === codePoint;
    const shortest = isOnTheWay
      ? this.shortest
      : QuotationSearch.of(shape).shortestFrom(shape, node, state, count + 1);
    return shortest && new Excerpt(shape, node, state, count + 1, shortest);
  }
}

const beginnings = new WeakMap<QuotedStrings, Excerpt | undefined>();

export class QuoteRecognizer<Owner> implements CharacterSet {
  private constructor(
    private readonly excerpt: Excerpt,
    readonly owner: Owner,
  ) {}

  /** Undefined where the source holds nothing that fits. */
  static start<Owner>(shape: QuotedStrings, owner: Owner): QuoteRecognizer<Owner> | undefined {
    if (!beginnings.has(shape)) {
      const shortest = QuotationSearch.of(shape).shortest(shape);
      beginnings.set(shape, shortest && new Excerpt(shape, shape.source, 0, 0, shortest));
    }
    const excerpt = beginnings.get(shape);
    return excerpt && new QuoteRecognizer(excerpt, owner);
  }

  get accepts(): boolean {
    return this.excerpt.remainder === "";
  }

  next(codePoint: number): QuoteRecognizer<Owner> | undefined {
    const excerpt = this.excerpt.next(codePoint);
    return excerpt && new QuoteRecognizer(excerpt, this.owner);
  }

  firstIn(first: number, last: number): number {
    return this.excerpt.firstIn(first, last);
  }

  remainders(): string[] {
    return [this.excerpt.remainder];
  }

  /** Up to `most` characters with which the quotation must go on, unless it ends. */
  onlyWayOn(most: number): string {
    let text = "";
    for (let { node } = this.excerpt; node.children.size === 1 && text.length < most; ) {
      const [[codePoint, child]] = node.children;
      text += String.fromCodePoint(codePoint);
      node = child;
    }
    return text;
  }
}
