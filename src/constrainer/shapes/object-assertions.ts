import { MAX_KEY_PATTERNS } from "../../core/limits.ts";
import { countWork } from "../../core/work.ts";
import type { SchemaNode } from "../../schema/schema-node.ts";
import type { StringShape } from "../text/recognizer.ts";
import { toWords } from "../text/words.ts";
import { LimitReached } from "../work-budget.ts";
import { type Analysis, subtract } from "./algebra.ts";
import { patternStrings } from "./assertions.ts";
import { ANY_OBJECT, type Clause, type Declaration, type KeyRule, type ObjectShape } from "./object-shape.ts";
import { ANY_STRING, stringAlgebra, without } from "./string-shape.ts";
import { Term } from "./term.ts";

/** The keywords of one subschema that say which members an object has. */
export function objectAssertions(node: SchemaNode, analysis: Analysis): ObjectShape {
  const { properties, patternProperties, additionalProperties, dependentRequired, enforceOrder } = node;
  const { required = [], minProperties = 0, maxProperties = Infinity } = node;
  const keyed = properties ?? patternProperties ?? additionalProperties ?? dependentRequired ?? enforceOrder;
  if ((keyed ?? node.required ?? node.minProperties ?? node.maxProperties) === undefined) return ANY_OBJECT;

  if ((patternProperties?.size ?? 0) > MAX_KEY_PATTERNS)
    throw new LimitReached(`it has more than ${MAX_KEY_PATTERNS} patterns`);

  countWork(20 + 10 * (properties?.size ?? 0) + 2 * required.length);
  const terms = new Map<string, Term>();
  for (const [key, schema] of properties ?? []) terms.set(key, Term.of(schema));
  const rules: KeyRule[] = [...(patternProperties ?? [])].map(([pattern, schema]) => ({
    keys: [patternStrings(pattern)],
    value: Term.of(schema),
  }));
  const dependents = [...(dependentRequired ?? [])];
  const declaration: Declaration = {
    properties: properties && [...terms.keys()],
    mentioned: [...required, ...dependents.flatMap(([, needed]) => needed)],
    patterns: rules.flatMap((rule) => rule.keys),
    coversRest: additionalProperties !== undefined,
    order: enforceOrder ?? [],
  };
  rules.push(...restRule([declaration], additionalProperties, analysis));
  const clauses = dependents.flatMap(([absent, needed]) =>
    needed.map((key): Clause => [{ absent }, { key, atom: Term.ANYTHING }]),
  );
  countWork(4 * clauses.length);
  return {
    properties: terms.size === 0 ? [] : [terms],
    rules,
    required: [...new Set(required)],
    minProperties,
    maxProperties,
    clauses,
    declarations: [declaration],
  };
}

/** The schema as a rule for the keys that no `properties` or `patternProperties` covers. */
function restRule(
  declarations: readonly Declaration[],
  schema: SchemaNode | undefined,
  analysis: Analysis,
): KeyRule[] {
  const value = Term.of(schema);
  if (value === Term.ANYTHING) return [];
  const unnamed = without(ANY_STRING, toWords(declarations.flatMap(({ properties }) => properties ?? [])));
  const patterns = declarations.flatMap((declaration) => declaration.patterns);
  return [{ keys: subtract(stringAlgebra, [unnamed], patterns, analysis), value }];
}

export function propertyNames(names: readonly StringShape[], analysis: Analysis): ObjectShape {
  const keys = subtract(stringAlgebra, [ANY_STRING], names, analysis);
  return { ...ANY_OBJECT, rules: [{ keys, value: Term.NOTHING }] };
}

const COVERS_REST: Declaration = {
  properties: undefined,
  mentioned: [],
  patterns: [],
  coversRest: true,
  order: [],
};

/** A shape that only declares the keys of `shapes`, so that `withDeclaredKeysOnly` keeps them allowed. */
export function mentioning(shapes: readonly ObjectShape[]): ObjectShape {
  const declarations = [...new Set(shapes.flatMap((shape) => shape.declarations))];
  const mentioned = declarations.flatMap(({ properties = [] }) => properties);
  countWork(declarations.length + mentioned.length / 2);
  if (mentioned.length === 0) return ANY_OBJECT;
  return { ...ANY_OBJECT, declarations: [{ ...COVERS_REST, coversRest: false, mentioned }] };
}

/** What `unevaluatedProperties` adds to the shape. */
export function unevaluatedProperties(
  { declarations }: ObjectShape,
  schema: SchemaNode,
  analysis: Analysis,
): ObjectShape {
  if (declarations.some((declaration) => declaration.coversRest)) return ANY_OBJECT;
  return { ...ANY_OBJECT, rules: restRule(declarations, schema, analysis), declarations: [COVERS_REST] };
}
