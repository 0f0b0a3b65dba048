import type { JsonValue } from "../../core/json-schema.ts";
import { MAX_VALUE_DEPTH } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import { LimitReached } from "../work-budget.ts";
import { type Algebra, type Analysis, intersect } from "./algebra.ts";
import { ANY_ARRAY, type ArrayShape, arrayAlgebra } from "./array-shape.ts";
import { enumShapes } from "./assertions.ts";
import { ANY_OBJECT, type ObjectShape, objectAlgebra } from "./object-shape.ts";
import { type Shapes, subtractShapes } from "./shapes.ts";
import { Term } from "./term.ts";

type JsonObject = { readonly [key: string]: JsonValue };

/**
 * Removes the listed values from the shapes. Arrays and objects are removed with a decision tree that looks
 * at one item or member at a time, which needs no search. An array with `uniqueItems` calls this after each
 * item, so the tree is cached, and only the path to the newest item yields new shapes.
 */
export function withoutValues(
  shapes: Shapes,
  values: readonly JsonValue[],
  pointer: string,
  analysis: Analysis,
): Shapes {
  const scalars = values.filter((value) => !isContainer(value));
  const containers = [
    ...new Map(values.filter(isContainer).map((value) => [identityOf(value), value])).values(),
  ];
  const arrays = containers.filter((value): value is JsonValue[] => Array.isArray(value));
  const objects = containers.filter((value): value is JsonObject => !Array.isArray(value));
  const remove = <Container extends object, Shape extends object>(
    kind: Kind<Container, Shape>,
    from: readonly Shape[],
    excluded: readonly Container[],
  ): readonly Shape[] => {
    if (excluded.length === 0) return from;
    return from.flatMap((shape) => {
      const byShape = trees.get(excluded[0]) ?? new WeakMap();
      const tree = (byShape.get(shape) ?? new DecisionNode(kind, shape, [], pointer)) as DecisionNode<
        Container,
        Shape
      >;
      trees.set(excluded[0], byShape.set(shape, tree));
      return tree.shapesWithout(excluded, analysis);
    });
  };
  return {
    ...subtractShapes(shapes, enumShapes(scalars, pointer), analysis),
    arrays: remove(ARRAYS, shapes.arrays, arrays),
    objects: remove(OBJECTS, shapes.objects, objects),
  };
}

/**
 * Keyed by the first excluded value, so that a tree is freed with the array that holds it, and then by shape.
 */
const trees = new WeakMap<object, WeakMap<object, unknown>>();

/** Equal for equal values, whatever the order of their keys. */
export function identityOf(value: JsonValue): string {
  countWork(typeof value === "string" ? 4 + value.length / 16 : 4);
  if (!isContainer(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const members = Object.entries(value as JsonObject).map(
    ([key, member]) => `${JSON.stringify(key)}:${identityOf(member)}`,
  );
  countWork(8 * members.length);
  return `${Array.isArray(value) ? "[" : "{"}${members.sort()}}`;
}

function isContainer(value: JsonValue): boolean {
  return typeof value === "object" && value !== null;
}

/** What a member or an item must satisfy. NOTHING means that the container lacks it. */
type Decision = readonly [key: string, term: Term];

interface Kind<Container, Shape> {
  readonly algebra: Algebra<Shape>;
  /** The shape of the containers that satisfy the decisions. */
  shapeOf(decisions: readonly Decision[]): Shape;
  /** The containers that satisfy the decisions and differ from the one excluded value that does too. */
  differing(value: Container, decisions: readonly Decision[], pointer: string): readonly Shape[];
  /** The key or index to branch on next. */
  nextKey(excluded: readonly Container[], decisions: readonly Decision[]): string;
}

const ARRAYS: Kind<JsonValue[], ArrayShape> = {
  algebra: arrayAlgebra,
  shapeOf(decisions) {
    const prefix = decisions.map(([, term]) => term).filter((term) => term !== Term.NOTHING);
    const maxItems = prefix.length < decisions.length ? prefix.length : Infinity;
    return { ...ANY_ARRAY, prefix, minItems: prefix.length, maxItems };
  },
  differing(value, decisions, pointer) {
    if (decisions.at(-1)?.[1] === Term.NOTHING) return [];
    const [whole] = enumShapes([value], pointer).arrays;
    const known = ARRAYS.shapeOf(decisions);
    countWork(value.length * (10 + value.length / 8));
    const start = known.prefix.length;
    const prefix = [...known.prefix, ...whole.prefix.slice(start)];
    return [
      ...(start < value.length ? [{ ...known, maxItems: value.length - 1 }] : []),
      { ...known, minItems: value.length + 1 },
      ...prefix.slice(start).map((term, index) => ({
        ...whole,
        prefix: [...prefix.slice(0, start + index), term.not()],
      })),
    ];
  },
  nextKey: (_rivals, decisions) => String(decisions.length),
};

const OBJECTS: Kind<JsonObject, ObjectShape> = {
  algebra: objectAlgebra,
  shapeOf: (decisions) => ({
    ...ANY_OBJECT,
    properties: [new Map(decisions)],
    required: decisions.flatMap(([key, term]) => (term === Term.NOTHING ? [] : key)),
  }),
  differing(value, decisions, pointer) {
    const { properties, required } = OBJECTS.shapeOf(decisions);
    return objectAlgebra.complement(enumShapes([value], pointer).objects[0]).map((shape) => ({
      ...shape,
      properties: [...properties, ...shape.properties],
      required: [...new Set([...required, ...shape.required])],
    }));
  },
  nextKey: (excluded, decisions) =>
    excluded.flatMap(Object.keys).find((key) => decisions.every(([decided]) => decided !== key)) as string,
};

/** A node of the decision tree: the containers of one shape that satisfy the decisions on the path to it. */
class DecisionNode<Container extends object, Shape> {
  private readonly children = new Map<string, DecisionNode<Container, Shape>>();
  private last: { readonly excluded: readonly Container[]; readonly shapes: readonly Shape[] } | undefined;

  constructor(
    private readonly kind: Kind<Container, Shape>,
    private readonly within: Shape,
    private readonly decisions: readonly Decision[],
    private readonly pointer: string,
  ) {}

  /** The excluded values must be distinct, and must all satisfy this node's decisions. */
  shapesWithout(excluded: readonly Container[], analysis: Analysis): readonly Shape[] {
    analysis.spend(excluded.length + (this.decisions.length >> 2));
    if (this.decisions.length > MAX_VALUE_DEPTH)
      throw new LimitReached(`values differ only after ${MAX_VALUE_DEPTH} parts`);
    const { last } = this;
    if (
      last?.excluded.length === excluded.length &&
      last.excluded.every((value, index) => value === excluded[index])
    )
      return last.shapes;
    this.last = { excluded, shapes: this.split(excluded, analysis) };
    return this.last.shapes;
  }

  private split(excluded: readonly Container[], analysis: Analysis): readonly Shape[] {
    const { kind, decisions, pointer } = this;
    const narrowed = (shapes: readonly Shape[]): readonly Shape[] =>
      intersect(kind.algebra, [this.within], shapes, analysis);
    if (excluded.length === 0) return narrowed([kind.shapeOf(decisions)]);
    if (excluded.length === 1) return narrowed(kind.differing(excluded[0], decisions, pointer));

    const key = kind.nextKey(excluded, decisions);
    const groups = new Map<string, { parts: JsonValue[]; excluded: Container[] }>([
      ["", { parts: [], excluded: [] }],
    ]);
    for (const value of excluded) {
      const parts = Object.hasOwn(value, key) ? [Reflect.get(value, key) as JsonValue] : [];
      const identity = parts.map(identityOf).join();
      if (!groups.get(identity)?.excluded.push(value)) groups.set(identity, { parts, excluded: [value] });
    }
    const taken = [...groups.values()].flatMap(({ parts }) => parts);
    const fresh = taken.length === 0 ? Term.ANYTHING : Term.of({ pointer, enum: taken }).not();
    return [
      ...narrowed([kind.shapeOf([...decisions, [key, fresh]])]),
      ...[...groups].flatMap(([identity, group]) =>
        this.child(key, identity, group.parts).shapesWithout(group.excluded, analysis),
      ),
    ];
  }

  /**
   * The child node in which the item or member at `key` equals `parts[0]`, or is missing if `parts` is empty.
   */
  private child(key: string, identity: string, parts: readonly JsonValue[]): DecisionNode<Container, Shape> {
    const name = `${JSON.stringify(key)}${identity}`;
    let child = this.children.get(name);
    if (child === undefined) {
      const { kind, within, decisions, pointer } = this;
      const term = parts.length === 0 ? Term.NOTHING : Term.of({ pointer, enum: parts });
      child = new DecisionNode(kind, within, [...decisions, [key, term]], pointer);
      this.children.set(name, child);
    }
    return child;
  }
}
