import { Boundaries } from "./boundaries.ts";

/** Stands between two texts. It is a lone surrogate, which no string of a result can hold. */
const SEPARATOR = "\ud800";
const LONE_SURROGATE = /\p{Surrogate}/u;

/**
 * One excerpt of the texts, with every boundary where it starts. The trie is built top down and lazily: the root
 * takes linear time, and a node sorts its own share of one common array when its children are first needed.
 */
export class SuffixTrie {
  private knownChildren: Map<number, SuffixTrie> | undefined;

  private constructor(
    /** All the texts in one. */
    readonly text: string,
    readonly boundaries: Boundaries,
    /** In no fixed order. */
    readonly starts: Int32Array,
    /** The excerpt's length in UTF-16 units. */
    readonly length: number,
  ) {}

  static of(texts: readonly string[]): SuffixTrie {
    const text = texts.flatMap((each) => each.split(LONE_SURROGATE)).join(SEPARATOR) + SEPARATOR;
    const boundaries = new Boundaries(text);
    const starts = new Int32Array(text.length);
    let count = 0;
    for (let at = 0; at < text.length; at++) if (boundaries.mayBegin(at)) starts[count++] = at;
    return new SuffixTrie(text, boundaries, starts.subarray(0, count), 0);
  }

  /** The longer excerpts by their last code point, in ascending order. */
  get children(): ReadonlyMap<number, SuffixTrie> {
    this.knownChildren ??= this.split();
    return this.knownChildren;
  }

  holds(excerpt: string): boolean {
    return this.placesOf(excerpt).length > 0;
  }

  /** The offsets in `text` at which the excerpt stands whole, in no fixed order. */
  placesOf(excerpt: string): Int32Array {
    let node: SuffixTrie | undefined = this;
    for (const character of excerpt) node = node?.children.get(codePointAt(character, 0));
    if (node === undefined || excerpt === "") return new Int32Array();
    return node.starts.filter((start) => this.boundaries.mayEnd(start + excerpt.length));
  }

  private split(): Map<number, SuffixTrie> {
    const groups = new Map<number, number[]>();
    for (const start of this.starts) {
      const codePoint = codePointAt(this.text, start + this.length);
      if (!groups.get(codePoint)?.push(start)) groups.set(codePoint, [start]);
    }
    const children = new Map<number, SuffixTrie>();
    let offset = 0;
    for (const [codePoint, group] of [...groups].sort(([a], [b]) => a - b)) {
      const starts = this.starts.subarray(offset, offset + group.length);
      starts.set(group);
      offset += group.length;
      if (codePoint === SEPARATOR.charCodeAt(0)) continue;
      children.set(
        codePoint,
        new SuffixTrie(this.text, this.boundaries, starts, this.length + widthOf(codePoint)),
      );
    }
    return children;
  }
}

export function codePointAt(text: string, index: number): number {
  return text.codePointAt(index) as number;
}

export function widthOf(codePoint: number): number {
  return codePoint > 0xffff ? 2 : 1;
}
