import { InvalidArgumentError } from "./errors.ts";
import type { JsonValue } from "./json-schema.ts";
import { countWork } from "./work.ts";

/** Every integer past 2^53 has at least this many digits. */
const LONG_DIGITS = /\d{16}/;
const SCALAR_START = /["\d-]/g;
const NUMBER = /[\d.eE+-]+/y;

/**
 * `JSON.parse`, except that an integer past 2^53, written in plain digits, becomes a bigint.
 * Throws `JSON.parse`'s SyntaxError.
 */
export function parseExactJson(text: string): JsonValue {
  if (!LONG_DIGITS.test(text)) return JSON.parse(text);
  return parseJsonWith(text, (literal) => {
    const number = Number(literal);
    return Number.isSafeInteger(number) || /[.eE]/.test(literal) ? number : BigInt(literal);
  }) as JsonValue;
}

/**
 * `JSON.parse`, with each number built from its source text by `readNumber`. A reviver cannot do that on Node
 * 20, which does not give it the source. The number will be stored at `holder[key]`.
 */
export function parseJsonWith(
  text: string,
  readNumber: (literal: string, holder: object, key: string) => unknown,
): unknown {
  // Parse the original first, so that errors give the right positions and the scan below sees valid JSON. The
  // scan then replaces each number by its index in `literals`.
  JSON.parse(text);
  const literals: string[] = [];
  let numbered = "";
  let copied = 0;
  SCALAR_START.lastIndex = 0;
  for (let match = SCALAR_START.exec(text); match; match = SCALAR_START.exec(text)) {
    let end = match.index + 1;
    if (match[0] === '"') {
      while (text[end] !== '"') end += text[end] === "\\" ? 2 : 1;
      SCALAR_START.lastIndex = end + 1;
    } else {
      NUMBER.lastIndex = match.index;
      NUMBER.test(text);
      numbered += `${text.slice(copied, match.index)}${literals.length}`;
      copied = SCALAR_START.lastIndex = NUMBER.lastIndex;
      literals.push(text.slice(match.index, copied));
    }
  }
  // Uses a queue, because a reviver recurses and would overflow the stack on deep input.
  const top: Record<string, unknown> = { "": JSON.parse(numbered + text.slice(copied)) };
  const holders = [top];
  for (const holder of holders) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value === "number") holder[key] = readNumber(literals[value], holder, key);
      else if (typeof value === "object" && value !== null) holders.push(value as Record<string, unknown>);
    }
  }
  return top[""];
}

/** The text itself where it is not JSON. Long integers are rounded. */
export function parseIfJson(text: string): JsonValue {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** `JSON.stringify`, except that a bigint is written as its digits. */
export function stringifyExactJson(value: unknown, indent?: number | string): string {
  // A bigint goes through JSON.stringify as a string with a random prefix, and is unquoted afterwards.
  let mark: string | undefined;
  let text: string | undefined;
  try {
    text = JSON.stringify(
      value,
      (_key, member: unknown) => {
        if (typeof member !== "bigint") return member;
        mark ??= `bigint${crypto.getRandomValues(new Uint32Array(4)).join("_")}:`;
        return `${mark}${member}`;
      },
      indent,
    );
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.split("\n")[0] : String(cause);
    throw new InvalidArgumentError(`The value cannot be written as JSON: ${reason}`, { cause });
  }
  if (text === undefined)
    throw new InvalidArgumentError(`A value of type ${typeof value} cannot be written as JSON`);
  return mark === undefined ? text : text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}

/** Equality as JSON Schema has it: numbers by value, and objects whatever the order of their keys. */
export function jsonEquals(left: JsonValue, right: JsonValue): boolean {
  return left === right || canonicalJson(left) === canonicalJson(right);
}

/** A text that two values share exactly when they are equal. */
export function canonicalJson(value: JsonValue): string {
  countWork(typeof value === "string" ? 4 + value.length / 16 : 4);
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && Number.isInteger(value)) return String(BigInt(value));
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join()}]`;
  const members = Object.entries(value).map(
    ([key, member]) => `${JSON.stringify(key)}:${canonicalJson(member)}`,
  );
  return `{${members.sort().join()}}`;
}

/** A copy by way of the text, so an object that stood in two places becomes two. */
export function copyExactJson(value: unknown): JsonValue {
  return parseExactJson(stringifyExactJson(value));
}
