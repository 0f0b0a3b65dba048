import type { JsonValue } from "../../core/json-schema.ts";
import { LimitReached, MAX_DEPTH } from "../limits.ts";
import { type Algebra, type Analysis, intersect } from "./algebra.ts";
import { ANY_ARRAY, type ArrayShape, arrayAlgebra } from "./array-shape.ts";
import { enumShapes } from "./assertions.ts";
import { ANY_OBJECT, type ObjectShape, objectAlgebra } from "./object-shape.ts";
import { type Shapes, subtractShapes } from "./shapes.ts";
import { Term } from "./term.ts";

type JsonObject = { readonly [key: string]: JsonValue };

/**
 * The shapes, less the values. Containers are told apart by a decision tree, one part at a time, which
 * needs no search. An array with unique items asks again after each item, so the tree is kept, and only
 * the path to the new item yields new shapes.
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
    rivals: readonly Container[],
  ): readonly Shape[] => {
    if (rivals.length === 0) return from;
    return from.flatMap((shape) => {
      const byShape = trees.get(rivals[0]) ?? new WeakMap();
      const tree = (byShape.get(shape) ?? new Fork(kind, shape, [], pointer)) as Fork<Container, Shape>;
      trees.set(rivals[0], byShape.set(shape, tree));
      return tree.shapesWithout(rivals, analysis);
    });
  };
  return {
    ...subtractShapes(shapes, enumShapes(scalars, pointer), analysis),
    arrays: remove(ARRAYS, shapes.arrays, arrays),
    objects: remove(OBJECTS, shapes.objects, objects),
  };
}

/** By the first value left out, so that a tree lives as long as its array, and then by shape. */
const trees = new WeakMap<object, WeakMap<object, unknown>>();

/** Equal for equal values, whatever the order of their keys. */
export function identityOf(value: JsonValue): string {
  if (!isContainer(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const members = Object.entries(value as JsonObject).map(
    ([key, member]) => `${JSON.stringify(key)}:${identityOf(member)}`,
  );
  return `${Array.isArray(value) ? "[" : "{"}${members.sort()}}`;
}

function isContainer(value: JsonValue): boolean {
  return typeof value === "object" && value !== null;
}

/** What a member or an item must satisfy. NOTHING means that the container lacks it. */
type Decision = readonly [key: string, term: Term];

interface Kind<Container, Shape> {
  readonly algebra: Algebra<Shape>;
  /** The containers that go with the decisions. */
  shapeOf(decisions: readonly Decision[]): Shape;
  /** Those among them that differ from the one rival that is left. */
  differing(rival: Container, decisions: readonly Decision[], pointer: string): readonly Shape[];
  /** The part to look at next. */
  nextKey(rivals: readonly Container[], decisions: readonly Decision[]): string;
}

const ARRAYS: Kind<JsonValue[], ArrayShape> = {
  algebra: arrayAlgebra,
  shapeOf(decisions) {
    const prefix = decisions.map(([, term]) => term).filter((term) => term !== Term.NOTHING);
    const maxItems = prefix.length < decisions.length ? prefix.length : Infinity;
    return { ...ANY_ARRAY, prefix, minItems: prefix.length, maxItems };
  },
  differing(rival, decisions, pointer) {
    if (decisions.at(-1)?.[1] === Term.NOTHING) return [];
    const [whole] = enumShapes([rival], pointer).arrays;
    const known = ARRAYS.shapeOf(decisions);
    const start = known.prefix.length;
    const prefix = [...known.prefix, ...whole.prefix.slice(start)];
    return [
      ...(start < rival.length ? [{ ...known, maxItems: rival.length - 1 }] : []),
      { ...known, minItems: rival.length + 1 },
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
  differing(rival, decisions, pointer) {
    const { properties, required } = OBJECTS.shapeOf(decisions);
    return objectAlgebra.complement(enumShapes([rival], pointer).objects[0]).map((shape) => ({
      ...shape,
      properties: [...properties, ...shape.properties],
      required: [...new Set([...required, ...shape.required])],
    }));
  },
  nextKey: (rivals, decisions) =>
    rivals.flatMap(Object.keys).find((key) => decisions.every(([decided]) => decided !== key)) as string,
};

/** The containers of one shape that go with some decisions. */
class Fork<Container extends object, Shape> {
  private readonly children = new Map<string, Fork<Container, Shape>>();
  private last: { readonly rivals: readonly Container[]; readonly shapes: readonly Shape[] } | undefined;

  constructor(
    private readonly kind: Kind<Container, Shape>,
    private readonly within: Shape,
    private readonly decisions: readonly Decision[],
    private readonly pointer: string,
  ) {}

  /** The rivals differ from each other, and all go with the decisions. */
  shapesWithout(rivals: readonly Container[], analysis: Analysis): readonly Shape[] {
    analysis.spend(rivals.length + (this.decisions.length >> 2));
    if (this.decisions.length > MAX_DEPTH)
      throw new LimitReached(`values differ only after ${MAX_DEPTH} parts`);
    const { last } = this;
    if (last?.rivals.length === rivals.length && last.rivals.every((rival, index) => rival === rivals[index]))
      return last.shapes;
    this.last = { rivals, shapes: this.split(rivals, analysis) };
    return this.last.shapes;
  }

  private split(rivals: readonly Container[], analysis: Analysis): readonly Shape[] {
    const { kind, decisions, pointer } = this;
    const narrowed = (shapes: readonly Shape[]): readonly Shape[] =>
      intersect(kind.algebra, [this.within], shapes, analysis);
    if (rivals.length === 0) return narrowed([kind.shapeOf(decisions)]);
    if (rivals.length === 1) return narrowed(kind.differing(rivals[0], decisions, pointer));

    const key = kind.nextKey(rivals, decisions);
    const groups = new Map<string, { parts: JsonValue[]; rivals: Container[] }>([
      ["", { parts: [], rivals: [] }],
    ]);
    for (const rival of rivals) {
      const parts = Object.hasOwn(rival, key) ? [Reflect.get(rival, key) as JsonValue] : [];
      const identity = parts.map(identityOf).join();
      if (!groups.get(identity)?.rivals.push(rival)) groups.set(identity, { parts, rivals: [rival] });
    }
    const taken = [...groups.values()].flatMap(({ parts }) => parts);
    const fresh = taken.length === 0 ? Term.ANYTHING : Term.of({ pointer, enum: taken }).not();
    return [
      ...narrowed([kind.shapeOf([...decisions, [key, fresh]])]),
      ...[...groups].flatMap(([identity, group]) =>
        this.child(key, identity, group.parts).shapesWithout(group.rivals, analysis),
      ),
    ];
  }

  /** The fork where the part is the one listed, or is missing. */
  private child(key: string, identity: string, parts: readonly JsonValue[]): Fork<Container, Shape> {
    const name = `${JSON.stringify(key)}${identity}`;
    let child = this.children.get(name);
    if (child === undefined) {
      const { kind, within, decisions, pointer } = this;
      const term = parts.length === 0 ? Term.NOTHING : Term.of({ pointer, enum: parts });
      child = new Fork(kind, within, [...decisions, [key, term]], pointer);
      this.children.set(name, child);
    }
    return child;
  }
}
