import type { JsonType, SchemaNode } from "./schema-node.ts";

const ALL_BUT_FRACTIONS: readonly JsonType[] = ["null", "boolean", "integer", "string", "array", "object"];
const INT32 = { minimum: -(2 ** 31), maximum: 2 ** 31 - 1 };

/** As ajv-formats reads them: `int32` and `int64` allow no fraction, and only `int32` has a range. */
export function applyIntegerFormat(node: SchemaNode): void {
  const types = node.type ?? ALL_BUT_FRACTIONS;
  node.type = [...new Set(types.map((type) => (type === "number" ? "integer" : type)))];
  if (node.format !== "int32") return;
  if (node.minimum === undefined || node.minimum < INT32.minimum) node.minimum = INT32.minimum;
  if (node.maximum === undefined || node.maximum > INT32.maximum) node.maximum = INT32.maximum;
}

/** `{ nullable: true, allOf: [{ $ref }] }`, with no `type`, is OpenAPI's idiom for "that, or null". */
export function allowNull(node: SchemaNode): void {
  if (!(node.$ref ?? node.allOf ?? node.anyOf ?? node.oneOf ?? node.enum)) return;
  const { pointer } = node;
  const rest = { ...node };
  for (const keyword of Object.keys(node)) Reflect.deleteProperty(node, keyword);
  const anyOf = [rest, { pointer: `${pointer}/nullable`, type: ["null"] }];
  Object.assign(node, { pointer, anyOf, spelling: { anyOf: "nullable" } });
}
