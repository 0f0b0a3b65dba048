// An application repeats itself, so drafts follow what its earlier replies did. Only choices among the schema's own
// keys are counted, and never a value or a word of a request: the time of a reply can tell nothing of another's text.

const PRIOR_WEIGHT = 2;

/** Before any habit: the chance of the next key in the schema's order, where it is required and where it is not. */
const IN_ORDER = { required: 0.8, optional: 0.35 };

/** How often each choice was made. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(choice: string): void {
    this.counts.set(choice, (this.counts.get(choice) ?? 0) + 1);
  }

  /** Its share among the choices that are open. The `prior` counts as a few observations. */
  chance(choice: string, open: readonly string[], prior: number): number {
    const total = open.reduce((sum, each) => sum + (this.counts.get(each) ?? 0), 0);
    return ((this.counts.get(choice) ?? 0) + PRIOR_WEIGHT * prior) / (total + PRIOR_WEIGHT);
  }
}

/** Stands for the start of an object before a key, and for its end after one. No key is spelt so in JSON. */
export const EDGE = '"';

/** Which key of a schema's outermost object follows which. */
export class KeyHabits {
  private readonly tallies = new Map<string, Tally>();

  constructor(
    readonly keys: readonly string[],
    private readonly required: readonly unknown[] = [],
  ) {}

  record(written: readonly string[]): void {
    const known = [EDGE, ...written.filter((key) => this.keys.includes(key)), EDGE];
    for (const [index, key] of known.slice(1).entries()) this.after(known[index]).add(key);
  }

  /** The keys that are left, and `EDGE`, the likeliest first. Without habits, a model goes on in the schema's order. */
  next(written: readonly string[], start = ""): [key: string, chance: number][] {
    const latest = written.at(-1) ?? EDGE;
    const from = this.keys.indexOf(latest) + 1;
    const inOrder = [...this.keys.slice(from), ...this.keys.slice(0, from)];
    const open = [...inOrder.filter((key) => !written.includes(key)), EDGE].filter((key) =>
      key.startsWith(start),
    );
    const first = this.required.includes(open[0]) ? IN_ORDER.required : IN_ORDER.optional;
    // A long list of optional keys is mostly left unfinished.
    const end = open.includes(EDGE) && latest !== EDGE && !open.some((key) => this.required.includes(key));
    const weights = open.map((key, index) => {
      if (key === EDGE) return end ? IN_ORDER.optional : 0.01;
      return index === 0 ? first : (1 - first) / open.length;
    });
    const total = weights.reduce((sum, each) => sum + each, 0);
    return open
      .map((key, index): [string, number] => [
        key,
        this.after(latest).chance(key, open, weights[index] / total),
      ])
      .sort((a, b) => b[1] - a[1]);
  }

  private after(key: string): Tally {
    const tally = this.tallies.get(key) ?? new Tally();
    this.tallies.set(key, tally);
    return tally;
  }
}
