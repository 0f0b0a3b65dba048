import { MAX_PLANNED_MEMBERS } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { type Analysis, intersect, subtract } from "../shapes/algebra.ts";
import { type Clause, memberTerm, type ObjectShape } from "../shapes/object-shape.ts";
import { ANY_STRING, hasString, stringAlgebra, without } from "../shapes/string-shape.ts";
import { Term } from "../shapes/term.ts";
import { exampleString, type OpenStrings, type StringShape } from "../text/recognizer.ts";
import { mergeWords, toWords, type Words } from "../text/words.ts";
import { ValueTooLarge } from "../work-budget.ts";
import { hasValue, type Oracle } from "./values.ts";

export const UNORDERED = -1;

/**
 * Keys that the shape treats alike: one named key, or a region, which is a set of unnamed keys that all match
 * the same patterns.
 */
export interface KeyClass {
  readonly index: number;
  readonly keys: string | OpenStrings;
  readonly term: Term;
  /** Where the order of keys is fixed, the key's place in it. */
  readonly rank: number;
  /** For each atom that a member might satisfy, the clauses that would then hold. */
  readonly settles: Map<Term, ClassClause[]>;
  /** The named keys that the object must have if it has this one, as with `dependentRequired`. */
  readonly needs: KeyClass[];
}

/** A clause in terms of key classes. */
export interface ClassClause {
  readonly absent: readonly KeyClass[];
  readonly present: readonly { readonly keyClass: KeyClass; readonly atom: Term }[];
}

/** What can be known only once every term has been solved. */
interface Decoding {
  /** The named keys that have a value. */
  readonly writable: readonly KeyClass[];
  /** Whether any unused key that has a value can come next, unless it would skip a needed one. */
  readonly isFree: boolean;
  readonly isUnordered: boolean;
}

/** Bounds the memory for kept steps, each of which holds a count for every class. */
const KEPT_COUNTS = 4096;

interface Region {
  readonly keys: OpenStrings;
  readonly term: Term;
  /** The key patterns, from rules and clauses, that contain this region. */
  readonly within: readonly StringShape[];
}

/** An object shape with its keys sorted into classes. */
export class ObjectLayout {
  /** The named keys in the order of `names`, and then the regions. */
  readonly classes: KeyClass[] = [];
  readonly names: Words;
  readonly regions: readonly KeyClass[];
  readonly required: readonly KeyClass[];
  /** Those that are not held as `needs`. */
  readonly clauses: readonly ClassClause[];
  /** How many more steps of progress may be kept for the next object of this layout. */
  spareSteps: number;
  private decoding: Decoding | undefined;
  private readonly byName = new Map<string, KeyClass>();
  private readonly samples = new Map<KeyClass, Words>();

  constructor(
    readonly shape: ObjectShape,
    order: readonly string[],
    analysis: Analysis,
  ) {
    if (shape.minProperties > MAX_PLANNED_MEMBERS && shape.minProperties <= shape.maxProperties)
      throw new ValueTooLarge(`an object needs more than the limit of ${MAX_PLANNED_MEMBERS} members`, [
        "minProperties",
      ]);
    const facts = shape.clauses.flat();
    const keySets = [...shape.rules, ...facts].flatMap((part) => ("keys" in part ? part.keys : []));
    this.names = toWords([
      ...shape.properties.flatMap((properties) => [...properties.keys()]),
      ...shape.required,
      ...order,
      ...facts.flatMap((fact) => ("absent" in fact ? fact.absent : "key" in fact ? fact.key : [])),
      ...keySets.flatMap((keys) => ("words" in keys ? keys.words : keys.excluded)),
    ]);
    analysis.spend((this.names.length + facts.length) >> 1);

    countWork(100 + 8 * (this.names.length + facts.length + order.length));
    const ranks = new Map([...new Set(order)].map((name, rank) => [name, rank]));
    for (const name of this.names)
      this.byName.set(name, this.addClass(name, memberTerm(shape, name), ranks.get(name)));
    const regions = splitRegions(shape, analysis);
    this.regions = regions.map(({ keys, term }) => this.addClass(without(keys, this.names), term));
    // A name with a lone surrogate cannot be written.
    const named = (name: string): KeyClass => this.byName.get(name) ?? this.addClass(name, Term.NOTHING);
    const classesOf = (keys: readonly StringShape[]): KeyClass[] => [
      ...this.names.filter((name) => keys.some((each) => hasString(each, name))).map(named),
      ...this.regions.filter((_, index) => keys.some((each) => regions[index].within.includes(each))),
    ];
    this.required = shape.required.map(named);
    // With both a least and a greatest count of keys, a plan must count the other keys that each key requires.
    const isCounted = shape.minProperties > 0 && shape.maxProperties < Infinity;
    const clauses: ClassClause[] = [];
    for (const facts of shape.clauses) {
      const implied = isCounted ? undefined : implication(facts);
      if (implied === undefined) clauses.push(classClause(facts, named, classesOf));
      else if (implied.key !== implied.needs) named(implied.key).needs.push(named(implied.needs));
    }
    this.clauses = clauses;
    this.spareSteps = Math.floor(KEPT_COUNTS / (16 + this.classes.length));
  }

  /** Only while decoding. */
  solved(oracle: Oracle): Decoding {
    if (this.decoding === undefined) {
      const { minProperties, maxProperties } = this.shape;
      const writable = this.classes.slice(0, this.names.length).filter(({ term }) => hasValue(term, oracle));
      const canFollow = (key: KeyClass, needed: KeyClass): boolean =>
        hasValue(needed.term, oracle) &&
        (needed.rank === UNORDERED || (key.rank !== UNORDERED && needed.rank > key.rank));
      const isUnordered = this.classes.every(({ rank }) => rank === UNORDERED);
      const isFree =
        this.clauses.length === 0 &&
        maxProperties === Infinity &&
        (minProperties <= this.required.length || isUnordered) &&
        this.classes.every((key) => key.needs.every((needed) => canFollow(key, needed)));
      this.decoding = { writable, isFree, isUnordered };
    }
    return this.decoding;
  }

  classOf(key: string): KeyClass | undefined {
    return this.byName.get(key) ?? this.regions.find(({ keys }) => hasString(keys as OpenStrings, key));
  }

  /** Whether the class has this many different keys. */
  holds(keyClass: KeyClass, count: number): boolean {
    const { keys } = keyClass;
    if (typeof keys === "string") return count <= 1;
    if (keys.dfa.isEndless && keys.maxLength === Infinity) return true;
    let found = this.samples.get(keyClass) ?? [];
    while (found.length < count) {
      const key = exampleString(without(keys, found));
      if (key === undefined) break;
      found = mergeWords(found, [key]);
    }
    this.samples.set(keyClass, found);
    return found.length >= count;
  }

  private addClass(keys: string | OpenStrings, term: Term, rank = UNORDERED): KeyClass {
    const keyClass: KeyClass = {
      index: this.classes.length,
      keys,
      term,
      rank,
      settles: new Map(),
      needs: [],
    };
    this.classes.push(keyClass);
    return keyClass;
  }
}

/** The two keys of a clause which says only that one of them needs the other. */
function implication(facts: Clause): { key: string; needs: string } | undefined {
  const key = facts.find((fact) => "absent" in fact)?.absent;
  const present = facts.find((fact) => "key" in fact);
  const isImplication = facts.length === 2 && key !== undefined && present?.atom === Term.ANYTHING;
  return isImplication ? { key, needs: present.key } : undefined;
}

function classClause(
  facts: Clause,
  named: (name: string) => KeyClass,
  classesOf: (keys: readonly StringShape[]) => KeyClass[],
): ClassClause {
  const absent = facts.flatMap((fact) => ("absent" in fact ? named(fact.absent) : []));
  const present = facts
    .flatMap((fact) => {
      if ("absent" in fact) return [];
      return ("key" in fact ? [named(fact.key)] : classesOf(fact.keys)).map((keyClass) => ({
        keyClass,
        atom: fact.atom,
      }));
    })
    .filter(({ keyClass, atom }) => keyClass.term.and(atom) !== Term.NOTHING);
  const clause = { absent, present };
  for (const { keyClass, atom } of present) {
    if (!keyClass.settles.get(atom)?.push(clause)) keyClass.settles.set(atom, [clause]);
  }
  return clause;
}

/** Partitions the unnamed keys into regions, by every key pattern in a rule or a clause. */
function splitRegions({ rules, clauses }: ObjectShape, analysis: Analysis): Region[] {
  const sought = clauses
    .flat()
    .flatMap((fact) => ("keys" in fact ? { keys: fact.keys, value: Term.ANYTHING } : []));
  let regions: Region[] = [{ keys: ANY_STRING, term: Term.ANYTHING, within: [] }];
  for (const { keys, value } of [...rules, ...sought]) {
    for (const shape of keys) {
      if ("words" in shape) continue;
      const cut = [{ ...shape, excluded: [] }];
      regions = regions.flatMap((region) => {
        const inside = value === Term.NOTHING ? [] : intersect(stringAlgebra, [region.keys], cut, analysis);
        const outside = subtract(stringAlgebra, [region.keys], cut, analysis);
        return [
          ...inside.map((part) => ({
            keys: part as OpenStrings,
            term: region.term.and(value),
            within: [...region.within, shape],
          })),
          ...outside.map((part) => ({ ...region, keys: part as OpenStrings })),
        ];
      });
    }
  }
  return regions;
}
