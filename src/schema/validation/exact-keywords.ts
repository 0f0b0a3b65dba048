import { stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { matchesFormat } from "../../patterns/formats.ts";
import type { SchemaNode } from "../schema-node.ts";
import { compareDecimals, decimalOf, isMultiple, parseDecimal } from "./decimal.ts";
import { fingerprint, type Instance, isBareInteger, type Problem, type Slot, slotsIn } from "./instance.ts";

const BOUNDS = [
  { keyword: "minimum", sign: ">=", holds: (order: number) => order >= 0 },
  { keyword: "maximum", sign: "<=", holds: (order: number) => order <= 0 },
  { keyword: "exclusiveMinimum", sign: ">", holds: (order: number) => order > 0 },
  { keyword: "exclusiveMaximum", sign: "<", holds: (order: number) => order < 0 },
] as const;

/** What JSON.parse makes of the largest signed and unsigned 64-bit integers. */
const ROUNDED_MAXIMA: readonly unknown[] = [2 ** 63, 2 ** 64];
const LISTED_VALUES = 8;

const fingerprints = new WeakMap<readonly JsonValue[], ReadonlySet<string>>();

export function hasExactKeywords(node: SchemaNode): boolean {
  const others = node.enum ?? node.multipleOf ?? node.format ?? node.uniqueItems;
  return others !== undefined || wantsInteger(node) || BOUNDS.some(({ keyword }) => keyword in node);
}

/** Checks the keywords that Ajv would decide on rounded numbers, and formats. Returns what is wrong. */
export function checkExactKeywords(node: SchemaNode, slot: Slot, instance: Instance): Problem | undefined {
  const { value } = slot;
  if (node.enum && !fingerprintsOf(node.enum).has(fingerprint(slot, instance)))
    return broken(node.spelling?.enum ?? "enum", describeEnum(node.enum));
  if (typeof value === "number") return checkNumber(node, instance.literal(slot));
  if (typeof value === "string" && node.format !== undefined && !matchesFormat(node.format, value)) {
    return broken("format", `must match format ${JSON.stringify(node.format)}`);
  }
  if (Array.isArray(value) && node.uniqueItems) return checkUnique(value, instance);
  return undefined;
}

function broken(keyword: string, message: string): Problem {
  return { path: "", keyword, message };
}

function checkNumber(node: SchemaNode, literal: string): Problem | undefined {
  const number = parseDecimal(literal);
  if (wantsInteger(node)) {
    if (number.exponent < 0) return broken("type", "must be integer");
    if (node.bareIntegers && !isBareInteger(literal))
      return broken("type", "must be an integer without a point or an exponent");
  }
  for (const { keyword, sign, holds } of BOUNDS) {
    const written = node[keyword];
    if (written === undefined) continue;
    const bound = keyword === "maximum" && ROUNDED_MAXIMA.includes(written) ? BigInt(written) - 1n : written;
    // The caller gets a double, and 0.99999999999999999 arrives as 1.
    const roundsOntoBound = !holds(0) && !isBareInteger(literal) && Number(literal) === bound;
    if (roundsOntoBound || !holds(compareDecimals(number, decimalOf(bound))))
      return broken(keyword, `must be ${sign} ${bound}`);
  }
  if (node.multipleOf !== undefined && !isMultiple(number, decimalOf(node.multipleOf))) {
    return broken("multipleOf", `must be a multiple of ${node.multipleOf}`);
  }
  return undefined;
}

function checkUnique(items: readonly unknown[], instance: Instance): Problem | undefined {
  const seen = new Map<string, Slot>();
  for (const item of slotsIn(items)) {
    const print = fingerprint(item, instance);
    const earlier = seen.get(print);
    if (earlier)
      return broken(
        "uniqueItems",
        `must not repeat an item (items ${earlier.key} and ${item.key} are equal)`,
      );
    seen.set(print, item);
  }
  return undefined;
}

function wantsInteger({ type }: SchemaNode): boolean {
  return type?.includes("integer") === true && !type.includes("number");
}

function fingerprintsOf(values: readonly JsonValue[]): ReadonlySet<string> {
  const prints = fingerprints.get(values) ?? new Set(values.map((value) => fingerprint({ value })));
  fingerprints.set(values, prints);
  return prints;
}

function describeEnum(values: readonly JsonValue[]): string {
  if (values.length === 0) return "is not allowed";
  const listed = values.slice(0, LISTED_VALUES).map((value) => stringifyExactJson(value));
  if (values.length > LISTED_VALUES) listed.push(`or ${values.length - LISTED_VALUES} more`);
  return `must be ${values.length > 1 ? "one of " : ""}${listed.join(", ")}`;
}
