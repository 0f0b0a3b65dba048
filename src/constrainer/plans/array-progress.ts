import type { JsonValue } from "../../core/json-schema.ts";
import type { ArrayShape } from "../shapes/array-shape.ts";
import type { Term } from "../shapes/term.ts";
import {
  type ArrayPlan,
  checkPlannable,
  helps,
  horizonOf,
  type ItemChoice,
  isComplete,
  itemChoices,
  planItems,
  type Tallies,
} from "./array-plan.ts";
import { distinctValues, excluding, reservedValues } from "./distinct-items.ts";
import { type Example, exampleOf, hasValue, type Oracle, type Progress } from "./values.ts";

export class ArrayProgress implements Progress {
  private constructor(
    private readonly shape: ArrayShape,
    private readonly oracle: Oracle,
    private readonly index: number,
    private readonly tallies: Tallies,
    private plan?: ArrayPlan,
  ) {}

  /** Undefined where no array has the shape. */
  static start(shape: ArrayShape, oracle: Oracle): ArrayProgress | undefined {
    checkPlannable(shape);
    const tallies = shape.counts.map(() => 0);
    const plan = planItems(shape, 0, tallies, oracle);
    if (plan === undefined || (shape.isUnique && !distinctValues(plan.terms(), [], oracle))) return undefined;
    return new ArrayProgress(shape, oracle, 0, tallies, plan);
  }

  get canClose(): boolean {
    return isComplete(this.shape, this.index, this.tallies);
  }

  get needsItems(): boolean {
    return this.shape.isUnique === true;
  }

  cost(): number {
    return this.currentPlan().size;
  }

  example(): Example {
    const value = (): JsonValue => {
      const terms = this.currentPlan().terms();
      if (this.needsItems) return distinctValues(terms, [], this.oracle) as JsonValue[];
      return terms.map((term) => exampleOf(term, this.oracle));
    };
    return { size: 2 + this.cost(), opening: "[", value };
  }

  /** Every term that an item may be read against, uniqueness aside. */
  innerTerms(): Term[] {
    const indices = Array.from({ length: horizonOf(this.shape) + 1 }, (_, index) => index);
    return indices.flatMap((index) => itemChoices(this.shape, index, this.tallies).map(({ term }) => term));
  }

  /** The kinds of next item after which the array can still be finished. `items` matter where `needsItems`. */
  choices(items: readonly JsonValue[]): ItemChoice[] {
    const { shape, oracle, index } = this;
    // Where all items follow one rule, no choice of this item can starve the later ones.
    const isUniform = shape.counts.length === 0 && (!shape.isUnique || index >= shape.prefix.length);
    return itemChoices(shape, index, this.tallies).flatMap(({ term, tallies }) => {
      const later = isUniform ? undefined : planItems(shape, index + 1, tallies, oracle);
      if (!isUniform && later === undefined) return [];
      const reserved = later && shape.isUnique ? reservedValues(later.terms(), items, oracle) : [];
      if (reserved === undefined) return [];
      const allowed = shape.isUnique ? excluding(term, [...items, ...reserved]) : term;
      return hasValue(allowed, oracle) ? { term: allowed, tallies } : [];
    });
  }

  helps({ tallies }: ItemChoice): boolean {
    return helps(this.shape, this.index, this.tallies, tallies);
  }

  after({ tallies }: ItemChoice): ArrayProgress {
    return new ArrayProgress(this.shape, this.oracle, this.index + 1, tallies);
  }

  private currentPlan(): ArrayPlan {
    this.plan ??= planItems(this.shape, this.index, this.tallies, this.oracle) as ArrayPlan;
    return this.plan;
  }
}
