import { createHash } from "node:crypto";

/** Seeded, so that the same examples give the same plan. */
export class Random {
  private draws = 0;

  constructor(private readonly seed: number) {}

  /** From 0 up to 1. */
  next(): number {
    return (
      createHash("sha256")
        .update(`${this.seed} ${this.draws++}`)
        .digest()
        .readUInt32BE() /
      2 ** 32
    );
  }

  pick<T>(items: readonly T[]): T {
    return items[Math.floor(this.next() * items.length)];
  }

  shuffled<T>(items: Iterable<T>): T[] {
    return Array.from(items, (item) => ({ item, key: this.next() }))
      .sort((a, b) => a.key - b.key)
      .map(({ item }) => item);
  }
}
