/** The types and checks of zod 4 that its JSON Schema says everything about. */
const PLAIN = new Set([
  ...["object", "array", "tuple", "record", "union", "optional", "nullable", "default", "readonly"],
  ...["string", "number", "boolean", "null", "enum", "literal", "any", "unknown", "never"],
  ...["min_length", "max_length", "length_equals", "less_than", "greater_than", "number_format"],
]);

interface Definition {
  readonly type?: string;
  readonly check?: string;
  readonly shape?: object;
}

/**
 * Whether this is a zod schema with no refinement, transform or format. Standard Schema cannot tell,
 * so this reads `_zod.def`, which zod documents for libraries.
 */
export function isPlainZod(schema: unknown): boolean {
  const root = definitionOf(schema);
  if (!root) return false;
  // A set visits what is added on the way, and a recursive schema only once.
  const definitions = new Set([root]);
  for (const definition of definitions) {
    if (!PLAIN.has(definition.check ?? definition.type ?? "")) return false;
    for (const member of [...Object.values(definition), ...Object.values(definition.shape ?? {})].flat()) {
      const inner = definitionOf(member);
      if (inner) definitions.add(inner);
    }
  }
  return true;
}

function definitionOf(schema: unknown): Definition | undefined {
  return Object(schema)._zod?.def;
}
