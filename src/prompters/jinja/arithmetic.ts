import { MAX_TEMPLATE_INTEGER_BITS } from "../../core/limits.ts";
import { percentFormat } from "./format.ts";
import { checkLength, repeat, spend } from "./limits.ts";
import { str } from "./repr.ts";
import { asInteger, isTuple, numeric, tuple, typeName, type Value } from "./values.ts";

const MAX_INTEGER = 2n ** MAX_TEMPLATE_INTEGER_BITS;

/** Applies `+`, `-`, `*`, `/`, `//`, `%`, `**` or `~`. */
export function calculate(operator: string, left: Value, right: Value): Value {
  if (operator === "~") return concatenate(str(left), str(right));
  const [a, b] = [numeric(left), numeric(right)];
  if (a !== undefined && b !== undefined) return onNumbers(operator, a, b);
  if (operator === "%" && typeof left === "string") return percentFormat(left, right);
  if (operator === "+" && typeof left === "string" && typeof right === "string")
    return concatenate(left, right);
  if (operator === "+" && Array.isArray(left) && Array.isArray(right) && isTuple(left) === isTuple(right)) {
    spend((left.length + right.length) / 2);
    return like(left, left.concat(right));
  }
  if (operator === "*") {
    const [sequence, count] = a === undefined ? [left, right] : [right, left];
    if (typeof sequence === "string") return repeat(sequence, asInteger(count));
    if (Array.isArray(sequence)) return repeatItems(sequence, asInteger(count));
  }
  throw new Error(`Cannot apply ${operator} to ${typeName(left)} and ${typeName(right)}`);
}

/** Costs no steps: engines join strings without copying, and templates build long ones piece by piece. */
export function concatenate(left: string, right: string): string {
  checkLength(left.length + right.length);
  return left + right;
}

function repeatItems(items: Value[], count: number): Value[] {
  const length = items.length * Math.max(count, 0);
  spend(2 * length);
  return like(
    items,
    Array.from({ length }, (_, index) => items[index % items.length]),
  );
}

function like(model: Value[], items: Value[]): Value[] {
  return isTuple(model) ? tuple(items) : items;
}

function onNumbers(operator: string, a: bigint | number, b: bigint | number): bigint | number {
  if (["/", "//", "%"].includes(operator) && Number(b) === 0) throw new Error("Division by zero");
  if (typeof a === "number" || typeof b === "number" || operator === "/" || (operator === "**" && b < 0)) {
    return onFloats(operator, Number(a), Number(b));
  }
  // A power is measured first, since working out a huge one is slow.
  const isHuge =
    operator === "**" && a * a > 1n && BigInt(a.toString(4).length) * b > MAX_TEMPLATE_INTEGER_BITS;
  const result = isHuge ? MAX_INTEGER : onIntegers(operator, a, b);
  if (result >= MAX_INTEGER || result <= -MAX_INTEGER)
    throw new Error("The template builds too large an int");
  return result;
}

// In Python a remainder has the divisor's sign, and a quotient is rounded down.

function onIntegers(operator: string, a: bigint, b: bigint): bigint {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "**") return a ** b;
  const remainder = ((a % b) + b) % b;
  return operator === "%" ? remainder : (a - remainder) / b;
}

function onFloats(operator: string, a: number, b: number): number {
  if (operator === "+") return a + b;
  if (operator === "-") return a - b;
  if (operator === "*") return a * b;
  if (operator === "**") return a ** b;
  if (operator === "/") return a / b;
  const remainder = (a % b) * b < 0 ? (a % b) + b : a % b;
  return operator === "%" ? remainder : Math.round((a - remainder) / b);
}
