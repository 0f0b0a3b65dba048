import { MAX_VALUE_DEPTH } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { type Keyword, keywordsOf, type SchemaNode } from "../../schema/schema-node.ts";
import type { Words } from "../text/words.ts";
import { LimitReached, type WorkBudget } from "../work-budget.ts";
import type { Analysis } from "./algebra.ts";
import { nodeShapes, type Scope } from "./node-shapes.ts";
import { blame, isLimit, Refusal } from "./refusal.ts";
import {
  ALL_SHAPES,
  countShapes,
  intersectShapes,
  NO_SHAPES,
  type Shapes,
  subtractShapes,
} from "./shapes.ts";
import { Term } from "./term.ts";
import { withoutValues } from "./without-values.ts";

/** A probe looks into a nested term only to prune shapes early, so it is safe to give up at this depth. */
const MAX_PROBE_DEPTH = 16;

/** In steps of a request's work. */
const TERM_COST = 70;

/** Thrown to abandon a probe that needs the shapes of a term that is still being computed. */
const UNDECIDED = new LimitReached("it depends on itself");

/** Turns terms into shapes, one level of the value at a time and each term once. */
export class Normalizer implements Analysis {
  private readonly known = new WeakMap<Term, Shapes>([
    [Term.ANYTHING, ALL_SHAPES],
    [Term.NOTHING, NO_SHAPES],
  ]);
  private readonly annotated = new WeakMap<Term, Shapes>();
  private readonly underway = new Set<Term>();
  private probeDepth = 0;
  private readonly plainScope = this.scope(false);
  private readonly annotatingScope = this.scope(true);

  constructor(
    private readonly view: (node: SchemaNode) => SchemaNode,
    public budget: WorkBudget,
  ) {}

  spend(steps: number): void {
    this.budget.spend(steps);
  }

  isEmpty(term: Term): boolean {
    const shapes = this.probe(term);
    return shapes !== undefined && countShapes(shapes) === 0;
  }

  wordsOf(term: Term): Words | undefined {
    const shapes = this.probe(term);
    const only = shapes !== undefined && countShapes(shapes) === 1 ? shapes.strings[0] : undefined;
    return only !== undefined && "words" in only ? only.words : undefined;
  }

  shapesOf(term: Term, isAnnotating = false): Shapes {
    const cache = isAnnotating && term.node !== undefined ? this.annotated : this.known;
    const known = cache.get(term);
    if (known !== undefined) return known;
    if (this.underway.has(term)) throw UNDECIDED;

    this.underway.add(term);
    let site: { node: SchemaNode; keyword: Keyword } | undefined;
    try {
      if (this.underway.size > MAX_VALUE_DEPTH)
        throw new LimitReached(`it is nested more than ${MAX_VALUE_DEPTH} deep`);
      this.spend(1);
      countWork(TERM_COST);
      const { node } = term;
      const shapes =
        node === undefined || term.isNegated
          ? this.combine(term.atoms)
          : this.ofNode(node, isAnnotating, (keyword) => {
              site = { node, keyword };
            });
      cache.set(term, shapes);
      return shapes;
    } catch (error) {
      if (!isLimit(error) || (error === UNDECIDED && this.probeDepth > 0)) throw error;
      throw site ? new Refusal(site.node, site.keyword, error.message) : this.blame(term, error);
    } finally {
      this.underway.delete(term);
    }
  }

  /** A term of no subschema has no keyword to blame, so its error passes to the term around it. */
  blame(term: Term, error: Error): Error {
    const nodes = term.atoms.flatMap((atom) => atom.node ?? []);
    return nodes.length === 0 ? error : blame(nodes, this.view, error);
  }

  private probe(term: Term): Shapes | undefined {
    if (this.probeDepth >= MAX_PROBE_DEPTH) return this.known.get(term);
    this.probeDepth++;
    try {
      return this.shapesOf(term);
    } catch (error) {
      if (error === UNDECIDED) return undefined;
      throw error;
    } finally {
      this.probeDepth--;
    }
  }

  private ofNode(written: SchemaNode, isAnnotating: boolean, onKeyword: (keyword: Keyword) => void): Shapes {
    const node = this.view(written);
    const needsAnnotations =
      isAnnotating || (node.unevaluatedItems ?? node.unevaluatedProperties) !== undefined;
    return nodeShapes(node, needsAnnotations ? this.annotatingScope : this.plainScope, onKeyword);
  }

  // Negations are subtracted last, when the set that they are subtracted from is smallest.
  private combine(atoms: readonly Term[]): Shapes {
    const newest = atoms[atoms.length - 1];
    const listed = newest.isNegated ? this.view(newest.node as SchemaNode) : undefined;
    if (listed?.enum !== undefined && listed.enum.length > 1 && keywordsOf(listed).length === 1) {
      // A negated `enum`, which is how `uniqueItems` excludes earlier items. The rest of the term is the same
      // for every item, so its shapes come from the cache.
      const rest = Term.all(atoms.slice(0, -1));
      return withoutValues(this.shapesOf(rest), listed.enum, listed.pointer, this);
    }
    let shapes = ALL_SHAPES;
    for (const atom of atoms)
      if (!atom.isNegated) shapes = intersectShapes(shapes, this.shapesOf(atom), this);
    for (const atom of atoms)
      if (atom.isNegated) shapes = subtractShapes(shapes, this.shapesOf(atom.not()), this);
    return shapes;
  }

  private scope(isAnnotating: boolean): Scope {
    return {
      isAnnotating,
      applied: (node) => this.shapesOf(Term.of(node), isAnnotating),
      tested: (node) => this.shapesOf(Term.of(node)),
      isEmpty: (term) => this.isEmpty(term),
      wordsOf: (term) => this.wordsOf(term),
      spend: (steps) => this.spend(steps),
    };
  }
}
