import type { Budget } from "./budget.ts";

/** Roughly what keeping a new list costs, in steps of the budget. */
const STORAGE_COST = 8;

/** Gives each distinct list of integers an id, counting from 0. */
export class Interner {
  readonly lists: (readonly number[])[] = [];
  /** Keyed by hash; a list whose hash is taken goes under the next free key. */
  private readonly ids = new Map<number, number>();

  constructor(private readonly budget: Budget) {}

  idOf(list: readonly number[]): number {
    let hash = list.length;
    for (const value of list) hash = Math.imul(hash ^ (hash >>> 15) ^ value, 0x9e3779b1);
    // A 30-bit key is an unboxed small integer in JavaScript engines, which keeps the Map fast.
    for (let key = hash >> 2; ; key++) {
      this.budget.spend(list.length);
      const id = this.ids.get(key);
      if (id === undefined) {
        this.budget.spend(STORAGE_COST);
        this.ids.set(key, this.lists.length);
        return this.lists.push(list) - 1;
      }
      if (areEqual(this.lists[id], list)) return id;
    }
  }
}

function areEqual(a: readonly number[], b: readonly number[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
