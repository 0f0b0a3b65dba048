import { countWork } from "../core/work.ts";
import type { Budget } from "./budget.ts";
import { type CharSet, CODE_POINT_END, countUpTo, SURROGATES } from "./char-set.ts";

/** The class of the surrogates, on which no automaton has an edge. */
export const SURROGATE_CLASS = 0;

// The quote and the backslash come last because JSON has to escape them.
const PREFERRED =
  "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-_.,:;/+=@#$%&*!?'()<>[]{}^`|~ \"\\";

/** The code points, divided into equivalence classes: a DFA treats all members of a class alike. */
export class Alphabet {
  /** One code point of each class. */
  readonly members: number[] = [SURROGATES[0]];
  /** The class of each range. */
  readonly classes: number[];
  private readonly ascii: number[] = [];
  private ranked: number[] | undefined;

  /**
   * `starts` holds the first code point of each range, ascending from 0. Ranges with equal labels form a
   * class.
   */
  private constructor(
    readonly starts: readonly number[],
    labels: readonly number[],
  ) {
    const classByLabel = new Map([[labels[starts.indexOf(SURROGATES[0])], SURROGATE_CLASS]]);
    this.classes = labels.map((label, range) => {
      const charClass = classByLabel.get(label) ?? this.members.push(starts[range]) - 1;
      classByLabel.set(label, charClass);
      while (this.ascii.length < Math.min(128, this.endOf(range))) this.ascii.push(charClass);
      return charClass;
    });
  }

  /** The fewest classes such that each set is a union of classes, surrogates aside. */
  static separating(sets: readonly CharSet[], budget: Budget): Alphabet {
    const starts = rangeStarts([...sets, SURROGATES]);
    const labels = starts.map(() => 0);
    let labelCount = 1;
    for (const set of sets) {
      const relabelled = new Map<number, number>();
      for (let i = 0; i < set.length; i += 2) {
        for (let range = countUpTo(starts, set[i]) - 1; starts[range] < set[i + 1]; range++) {
          budget.spend(1);
          const label = relabelled.get(labels[range]) ?? labelCount++;
          relabelled.set(labels[range], label);
          labels[range] = label;
        }
      }
    }
    labels.fill(-1, starts.indexOf(SURROGATES[0]), starts.indexOf(SURROGATES[1]));
    return new Alphabet(starts, labels);
  }

  get size(): number {
    return this.members.length;
  }

  classOf(codePoint: number): number {
    return codePoint < 128 ? this.ascii[codePoint] : this.classes[countUpTo(this.starts, codePoint) - 1];
  }

  /** The first code point after a range. */
  endOf(range: number): number {
    return range + 1 < this.starts.length ? this.starts[range + 1] : CODE_POINT_END;
  }

  /** The common refinement: it separates any two code points that either alphabet separates. */
  refine(other: Alphabet): Alphabet {
    const starts = rangeStarts([this.starts, other.starts]);
    const labels = starts.map((start) => this.classOf(start) * other.size + other.classOf(start));
    return new Alphabet(starts, labels);
  }

  /** The most readable code point of each class, the most readable first. */
  readableMembers(): readonly number[] {
    if (!this.ranked) {
      const preferred = Array.from(PREFERRED, (char) => char.charCodeAt(0));
      const visible = [0xa1, ...this.starts.filter((start) => start > 0xa1)];
      const best = new Map<number, number>();
      for (const codePoint of [...preferred, ...visible, ...this.members]) {
        if (!best.has(this.classOf(codePoint))) best.set(this.classOf(codePoint), codePoint);
      }
      this.ranked = [...best.values()];
    }
    return this.ranked;
  }
}

function rangeStarts(lists: readonly (readonly number[])[]): number[] {
  for (const list of lists) countWork(4 * list.length);
  const starts = new Set([0]);
  for (const list of lists) for (const start of list) starts.add(start);
  starts.delete(CODE_POINT_END);
  return [...starts].sort((a, b) => a - b);
}
