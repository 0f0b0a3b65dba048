import type { JsonValue } from "../../../core/json-schema.ts";
import type { Oracle, Values } from "../../plans/values.ts";
import type { Term } from "../../shapes/term.ts";
import type { Milestone, State } from "../../state.ts";
import type { Spacing } from "./spacing.ts";

/** The solver and the options, shared by all states of one JSON document. */
export interface Document {
  readonly oracle: Oracle;
  readonly spacing: Spacing;
  readonly nullOmits: boolean;
}

/** One alternative for a value: if `reader` accepts the whole value, the value satisfies `owner`. */
export interface Branch<Reader> {
  readonly owner: Term;
  readonly reader: Reader;
}

/**
 * A position in the document that takes one value: the root, an item or a member. The value is read against
 * all candidate terms at once, and reports which of them it satisfied. Alternatives therefore share one
 * parser stack, and their number does not grow exponentially with depth.
 */
export abstract class Slot {
  private lastFill: { readonly met: readonly Term[]; readonly state: State } | undefined;
  private costs: Map<Term, number> | undefined;

  constructor(
    readonly document: Document,
    /** The candidates. Each is satisfiable, and the document can be finished after a value of it. */
    readonly terms: readonly Term[],
    /** The number of containers around the value. */
    readonly depth: number,
    /** Whether the parsed value must be kept, because an enclosing array has `uniqueItems`. */
    readonly captures: boolean,
    /** Whether the value itself, beyond the terms that it meets, may rule out more than its own repetition. */
    readonly affectsLater: boolean,
  ) {}

  /** The milestone just before the value. */
  get milestone(): Milestone | undefined {
    return undefined;
  }

  /** The keys and indexes that lead to the value. */
  abstract get path(): readonly string[];

  get isItem(): boolean {
    return false;
  }

  /** The shapes of one type that the value may have. */
  shapes<Type extends Exclude<keyof Values, "example">>(type: Type): Values[Type][number][] {
    return this.terms.flatMap((term): Values[Type][number][] => [
      ...this.document.oracle.valuesOf(term)[type],
    ]);
  }

  protected abstract resume(met: readonly Term[], value: JsonValue): State;

  protected abstract measureAfter(term: Term): number;

  /** The state after a value that satisfied the terms in `met`. `value` is ignored unless `captures`. */
  fill(met: readonly Term[], value: JsonValue): State {
    if (this.captures) return this.resume(met, value);
    // Hundreds of tokens can close one string. Returning the same state for all lets them share its caches.
    const last = this.lastFill;
    if (last?.met.length === met.length && last.met.every((term, index) => term === met[index]))
      return last.state;
    this.lastFill = { met, state: this.resume(met, null) };
    return this.lastFill.state;
  }

  /**
   * About how many characters are needed to finish the document after a value of the term. `towardEnd` always
   * takes the cheapest branch, so the cost falls at every step and the ending is finite.
   */
  costAfter(term: Term): number {
    this.costs ??= new Map();
    const cost = this.costs.get(term) ?? this.measureAfter(term);
    this.costs.set(term, cost);
    return cost;
  }
}

export class RootSlot extends Slot {
  constructor(
    document: Document,
    term: Term,
    private readonly next: State,
  ) {
    super(document, [term], 0, false, false);
  }

  get path(): readonly string[] {
    return [];
  }

  protected resume(): State {
    return this.next;
  }

  protected measureAfter(): number {
    return 0;
  }
}
