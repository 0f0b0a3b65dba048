import type { JsonValue } from "../../core/json-schema.ts";
import { MAX_ANALYSIS_STEPS, MAX_SHORTEST_VALUE, MAX_VALUE_DEPTH } from "../../core/limits.ts";
import { countWork, isOutOfWork, shortestValueLimit } from "../../core/work.ts";
import type { Keyword, SchemaNode } from "../../schema/schema-node.ts";
import { ANY_ARRAY, type ArrayShape } from "../shapes/array-shape.ts";
import { Normalizer } from "../shapes/normalizer.ts";
import type { NumberShape } from "../shapes/number-shape.ts";
import { ANY_OBJECT, type ObjectShape } from "../shapes/object-shape.ts";
import { isLimit, Refusal } from "../shapes/refusal.ts";
import { countShapes, type Shapes } from "../shapes/shapes.ts";
import { quoting } from "../shapes/string-shape.ts";
import type { Term } from "../shapes/term.ts";
import { cheapest } from "../state.ts";
import { exampleString, type StringShape } from "../text/recognizer.ts";
import type { SuffixTrie } from "../text/suffix-trie.ts";
import { LimitReached, ValueTooLarge, WorkBudget } from "../work-budget.ts";
import { ArrayProgress } from "./array-progress.ts";
import { excluding } from "./distinct-items.ts";
import { valuesWithout } from "./exclusion.ts";
import { keyOrderOf, withDeclaredKeysOnly } from "./narrowing.ts";
import { NumberSpeller } from "./number-speller.ts";
import { ObjectLayout } from "./object-layout.ts";
import { ObjectProgress } from "./object-progress.ts";
import {
  type Example,
  type ObjectReader,
  type Oracle,
  type Proven,
  scalarExample,
  type Values,
} from "./values.ts";

export interface Preferences {
  readonly keyOrder: "any" | "schema";
  readonly extraKeys: boolean;
  readonly plainNumbers: boolean;
  /** What strings marked `x-quote` are excerpts of. */
  readonly source?: SuffixTrie | undefined;
  /** A shape whose shortest value is past a limit counts as empty, and is not refused. */
  readonly skipsOversized?: boolean;
}

/** In steps of a request's work. */
const TERM_COST = 80;

const NO_VALUES: Values = {
  constants: [],
  numbers: [],
  strings: [],
  arrays: [],
  objects: [],
  example: undefined,
};

/**
 * Works out which shapes of a term are satisfiable. For a recursive schema that is a least fixed point: a
 * term that is reached again is given its current estimate, and rounds repeat until no estimate grows.
 */
export class Solver implements Oracle {
  /** The strings marked `x-quote` that the analysis has met. */
  readonly quoted = new Set<StringShape>();
  private readonly normalizer: Normalizer;
  private readonly settled = new WeakMap<Term, Values>();
  private readonly proofs = new WeakMap<object, Proven<unknown>>();
  /** A proof may be tried again, in a later round. */
  private readonly layouts = new WeakMap<ObjectShape, ObjectLayout>();
  private readonly emptyShapes = new WeakSet<object>();
  /**
   * The current estimates of unsettled terms. Kept between searches, because cached proofs depend on them.
   */
  private readonly estimates = new WeakMap<Term, Values>();
  /** The terms that `without` has made. */
  private readonly exclusions = new WeakMap<Term, { whole: Term; values: readonly JsonValue[] }>();
  private readonly arrayExamples = new WeakMap<ArrayProgress, Example>();
  private readonly visited = new Set<Term>();
  private estimatesRead = 0;
  private hasGrown = false;
  private depth = 0;
  private isDecoding = false;

  constructor(
    view: (node: SchemaNode) => SchemaNode,
    private readonly preferences: Preferences,
    budget: WorkBudget,
  ) {
    this.normalizer = new Normalizer(view, budget);
  }

  /** The steps that the analysis has taken. */
  get work(): number {
    return this.normalizer.budget.spent;
  }

  /** Solves every term reachable from the root, so that a schema is refused at compile time or not at all. */
  explore(root: Term): void {
    const terms = new Set([root]);
    const explored = new Set<ArrayProgress | ObjectReader>();
    for (const term of terms) {
      const { arrays, objects } = this.valuesOf(term);
      for (const container of [...arrays, ...objects]) {
        if (explored.has(container)) continue;
        for (const inner of container.innerTerms()) terms.add(inner);
        explored.add(container);
      }
    }
    this.isDecoding = true;
  }

  spend(steps: number): void {
    if (this.depth > 0) this.normalizer.spend(steps);
  }

  valuesOf(term: Term): Values {
    return this.settled.get(term) ?? (this.depth > 0 ? this.visit(term) : this.solve(term));
  }

  isSettled(term: Term): boolean {
    return this.settled.has(term);
  }

  without(term: Term, value: JsonValue): Term {
    const earlier = this.exclusions.get(term) ?? { whole: term, values: [] };
    const values = [...earlier.values, value];
    const narrower = excluding(earlier.whole, values);
    this.exclusions.set(narrower, { whole: earlier.whole, values });
    const wider = this.settled.get(term);
    const left = wider && valuesWithout(wider, value, (array) => this.arrayExamples.get(array) as Example);
    if (left) this.settled.set(narrower, left);
    return narrower;
  }

  private solve(term: Term): Values {
    if (this.isDecoding) this.normalizer.budget = new WorkBudget(MAX_ANALYSIS_STEPS);
    try {
      this.visit(term);
      while (this.hasGrown && !this.settled.has(term)) {
        this.endRound();
        this.visit(term);
      }
      for (const each of this.hasGrown ? [] : this.visited) {
        const estimate = this.estimates.get(each);
        if (estimate !== undefined) this.settled.set(each, estimate);
      }
    } catch (error) {
      if (!(this.isDecoding && error instanceof Refusal) || isOutOfWork()) throw error;
      // This term first arose during decoding and is too costly. Treating it as empty only narrows the mask.
      this.settled.set(term, NO_VALUES);
    } finally {
      this.endRound();
    }
    return this.settled.get(term) as Values;
  }

  private endRound(): void {
    this.visited.clear();
    this.hasGrown = false;
  }

  private visit(term: Term): Values {
    const estimate = this.estimates.get(term) ?? NO_VALUES;
    if (this.visited.has(term)) {
      this.estimatesRead++;
      return estimate;
    }
    this.visited.add(term);
    const estimatesReadBefore = this.estimatesRead;
    const values = this.evaluate(term);
    if (this.estimatesRead === estimatesReadBefore) {
      this.settled.set(term, values);
      this.estimates.delete(term);
    } else {
      this.estimates.set(term, values);
    }
    this.hasGrown ||= countShapes(values) > countShapes(estimate);
    return values;
  }

  private evaluate(term: Term): Values {
    this.depth++;
    try {
      countWork(TERM_COST);
      return this.prove(this.normalizer.shapesOf(term));
    } catch (error) {
      this.visited.delete(term);
      // A level can take many frames, so the stack may run out before MAX_VALUE_DEPTH does.
      if (error instanceof RangeError)
        throw this.normalizer.blame(term, new LimitReached("its analysis is nested too deeply"));
      throw isLimit(error) ? this.normalizer.blame(term, error) : error;
    } finally {
      this.depth--;
    }
  }

  private withinLimits<Reader>(prove: () => Proven<Reader> | undefined): Proven<Reader> | undefined {
    try {
      const proof = prove();
      checkSize(proof?.example.size ?? 0);
      return proof;
    } catch (error) {
      if (!(error instanceof ValueTooLarge && this.preferences.skipsOversized)) throw error;
      return undefined;
    }
  }

  private prove(shapes: Shapes): Values {
    const { constants } = shapes;
    const examples = constants.map((constant) => scalarExample(String(constant)));
    const readers = <Shape extends object, Reader>(
      candidates: readonly Shape[],
      proveOne: (this: Solver, shape: Shape) => Proven<Reader> | undefined,
    ): Reader[] => {
      const found: Reader[] = [];
      for (const shape of candidates) {
        countWork(3);
        if (this.emptyShapes.has(shape)) continue;
        const estimatesReadBefore = this.estimatesRead;
        const isNew = !this.proofs.has(shape);
        const attempt = isNew ? this.withinLimits(() => proveOne.call(this, shape)) : undefined;
        // The first proof stays, since a later one may rest on it.
        const proof = (this.proofs.get(shape) as Proven<Reader> | undefined) ?? attempt;
        if (proof === undefined) {
          // A failure that depends on an estimate is not cached, since the estimate may still grow.
          if (this.estimatesRead === estimatesReadBefore) this.emptyShapes.add(shape);
          continue;
        }
        this.proofs.set(shape, proof);
        examples.push(proof.example);
        found.push(proof.reader);
      }
      return found;
    };

    const numbers = readers(shapes.numbers, this.proveNumber);
    for (const shape of shapes.strings) if (shape.isQuoted && !this.isDecoding) this.quoted.add(shape);
    const strings = readers(shapes.strings, (shape) => proveString(quoting(shape, this.preferences.source)));
    const arrays = readers(shapes.arrays, this.proveArray);
    const objects = readers(shapes.objects, this.proveObject);
    const example = examples.length === 0 ? undefined : cheapest(examples, ({ size }) => size);
    return { constants, numbers, strings, arrays, objects, example };
  }

  private proveNumber(shape: NumberShape): Proven<NumberSpeller> | undefined {
    this.spend(shape.ranges.length);
    const reader = new NumberSpeller(shape, this.preferences.plainNumbers);
    return reader.example === undefined ? undefined : { reader, example: scalarExample(reader.example) };
  }

  private proveArray(shape: ArrayShape): Proven<ArrayProgress> | undefined {
    if (shape !== ANY_ARRAY) this.checkDepth();
    for (const { min } of shape.counts) if (min <= shape.maxItems) checkSize(min, ["minContains"]);
    const proof = ArrayProgress.start(shape, this);
    if (proof) this.arrayExamples.set(proof.reader, proof.example);
    return proof;
  }

  private proveObject(shape: ObjectShape): Proven<ObjectProgress> | undefined {
    if (shape !== ANY_OBJECT) this.checkDepth();
    const layout =
      this.layouts.get(shape) ??
      new ObjectLayout(
        this.preferences.extraKeys ? shape : withDeclaredKeysOnly(shape, this.normalizer),
        keyOrderOf(shape, this.preferences.keyOrder === "schema"),
        this.normalizer,
      );
    this.layouts.set(shape, layout);
    const reader = ObjectProgress.start(layout, this);
    return reader && { reader, example: reader.example() };
  }

  /** Not for the shapes that all schemas share, which would then count as empty at any depth. */
  private checkDepth(): void {
    if (this.depth <= MAX_VALUE_DEPTH) return;
    const reason = `its shortest value is nested past the limit of ${MAX_VALUE_DEPTH} levels`;
    throw new ValueTooLarge(reason, ["required", "minItems"]);
  }
}

function proveString(shape: StringShape): Proven<StringShape> | undefined {
  if ("minLength" in shape && shape.minLength <= shape.maxLength) checkSize(shape.minLength);
  const text = exampleString(shape);
  return text === undefined ? undefined : { reader: shape, example: scalarExample(JSON.stringify(text)) };
}

function checkSize(size: number, suspects: readonly Keyword[] = ["minLength", "minItems"]): void {
  const limit = Math.min(MAX_SHORTEST_VALUE, shortestValueLimit());
  if (size > limit)
    throw new ValueTooLarge(`its shortest value is past the limit of ${limit} characters`, suspects);
}
