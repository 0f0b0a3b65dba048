import type { JsonValue } from "../../core/json-schema.ts";
import { Term } from "../shapes/term.ts";
import type { Oracle } from "./values.ts";

/** The term, less the values. */
export function excluding(term: Term, values: readonly JsonValue[]): Term {
  return values.length === 0 ? term : term.and(Term.of({ pointer: "", enum: values }).not());
}

/** Equal for equal values, whatever the order of their keys. */
function identityOf(value: JsonValue): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).map(
    ([key, member]) => `${JSON.stringify(key)}:${identityOf(member)}`,
  );
  return `${Array.isArray(value) ? "[" : "{"}${members.sort()}}`;
}

/**
 * A different value for each term, and none of those `taken`, or undefined where that is impossible.
 * This is a bipartite matching; a term never needs more candidates than there are terms.
 */
export function distinctValues(
  terms: readonly Term[],
  taken: readonly JsonValue[],
  oracle: Oracle,
): JsonValue[] | undefined {
  const candidates = new Map<Term, JsonValue[]>(terms.map((term) => [term, []]));
  const holders = new Map<string, number>();
  const chosen: JsonValue[] = [];

  const choose = (slot: number, value: JsonValue): true => {
    holders.set(identityOf(value), slot);
    chosen[slot] = value;
    return true;
  };

  const place = (slot: number, disturbed: Set<number>): boolean => {
    disturbed.add(slot);
    const values = candidates.get(terms[slot]) as JsonValue[];
    for (;;) {
      oracle.spend(values.length);
      const example = oracle.valuesOf(excluding(terms[slot], [...taken, ...values])).example;
      if (example === undefined) break;
      const value = example.value();
      values.push(value);
      if (!holders.has(identityOf(value))) return choose(slot, value);
    }
    return values.some((value) => {
      const holder = holders.get(identityOf(value));
      const isFreed = holder === undefined || (!disturbed.has(holder) && place(holder, disturbed));
      return isFreed && choose(slot, value);
    });
  };

  return terms.every((_, slot) => place(slot, new Set())) ? chosen : undefined;
}

/** The values that the next item must leave for the items after it, or undefined where those cannot be filled. */
export function reservedValues(
  later: readonly Term[],
  taken: readonly JsonValue[],
  oracle: Oracle,
): JsonValue[] | undefined {
  // Taking any value outside one assignment leaves that assignment intact.
  return distinctValues(later, taken, oracle)?.filter(
    (value) => !distinctValues(later, [...taken, value], oracle),
  );
}
