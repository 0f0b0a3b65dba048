import { MAX_SHAPES } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import type { Words } from "../text/words.ts";
import { LimitReached } from "../work-budget.ts";
import type { Term } from "./term.ts";

/** What the set operations need to ask about nested terms. `Normalizer` implements it. */
export interface Analysis {
  /** True only where the term certainly has no value. False may also mean "not known yet". */
  isEmpty(term: Term): boolean;
  /** The strings that the term allows, if it is known to allow a finite list of strings and nothing else. */
  wordsOf(term: Term): Words | undefined;
  /** Charges the work budget, which throws once it is used up. */
  spend(steps: number): void;
}

/** The set operations on the shapes of one JSON type. A list of shapes stands for their union. */
export interface Algebra<Shape> {
  readonly any: Shape;
  /** Undefined where the shapes plainly share no value. */
  intersect(left: Shape, right: Shape, analysis: Analysis): Shape | undefined;
  /** A cheap test that two shapes are disjoint, tried before `intersect`. False means "not known". */
  areApart?(left: Shape, right: Shape, analysis: Analysis): boolean;
  complement(shape: Shape): readonly Shape[];
  /** The same union in fewer shapes. */
  merge?(shapes: readonly Shape[]): readonly Shape[];
}

export function unite<Shape>(algebra: Algebra<Shape>, shapes: readonly Shape[]): readonly Shape[] {
  if (shapes.length <= 1) return shapes;
  countWork(2 * shapes.length);
  const distinct = [...new Set(shapes)];
  return checkCount(algebra.merge?.(distinct) ?? distinct);
}

export function intersect<Shape>(
  algebra: Algebra<Shape>,
  left: readonly Shape[],
  right: readonly Shape[],
  analysis: Analysis,
): readonly Shape[] {
  if (left.length === 0 || (right.length === 1 && right[0] === algebra.any)) return left;
  if (right.length === 0 || (left.length === 1 && left[0] === algebra.any)) return right;
  const shapes: Shape[] = [];
  for (const first of left) {
    for (const second of right) {
      const both = intersectPair(algebra, first, second, analysis);
      if (both !== undefined) shapes.push(both);
    }
    checkCount(shapes);
  }
  return unite(algebra, shapes);
}

const knownComplements = new WeakMap<readonly unknown[], () => readonly unknown[]>();

/** Registers a cheaper way to build the complement of this list, which `subtract` finds by identity. */
export function knowComplement<Shape>(shapes: readonly Shape[], build: () => readonly Shape[]): void {
  knownComplements.set(shapes, build);
}

/** Set difference. A shape that is disjoint from `removed` stays whole, as in a discriminated `oneOf`. */
export function subtract<Shape>(
  algebra: Algebra<Shape>,
  shapes: readonly Shape[],
  removed: readonly Shape[],
  analysis: Analysis,
): readonly Shape[] {
  if (shapes.length === 0 || removed.includes(algebra.any)) return [];
  const outside = knownComplements.get(removed)?.() as readonly Shape[] | undefined;
  if (outside !== undefined) return intersect(algebra, shapes, outside, analysis);
  let rest = shapes;
  for (const other of removed) {
    let complement: readonly Shape[] | undefined;
    const pieces: Shape[] = [];
    for (const shape of rest) {
      if (intersectPair(algebra, shape, other, analysis) === undefined) pieces.push(shape);
      else if (shape !== other) {
        complement ??= algebra.complement(other);
        pieces.push(...intersect(algebra, [shape], complement, analysis));
      }
    }
    rest = checkCount(pieces);
  }
  return unite(algebra, rest);
}

function intersectPair<Shape>(
  algebra: Algebra<Shape>,
  left: Shape,
  right: Shape,
  analysis: Analysis,
): Shape | undefined {
  const areApart = algebra.areApart?.(left, right, analysis);
  analysis.spend(areApart ? 0.05 : 1);
  if (areApart) return undefined;
  if (left === right || right === algebra.any) return left;
  return left === algebra.any ? right : algebra.intersect(left, right, analysis);
}

function checkCount<Shape>(shapes: readonly Shape[]): readonly Shape[] {
  if (shapes.length <= MAX_SHAPES) return shapes;
  throw new LimitReached(`it has more than ${MAX_SHAPES} alternatives`);
}

/** The items of both lists, each once. */
export function join<Item>(left: readonly Item[], right: readonly Item[]): readonly Item[] {
  if (right.length === 0 || left === right) return left;
  if (left.length === 0) return right;
  countWork(2 + left.length + right.length);
  return [...new Set([...left, ...right])];
}
