// A double holds few of the integers past 2^53, and a rounded id names something else.

import { parseJsonWith } from "../core/exact-json.ts";
import { below } from "../schema/json-pointer.ts";
import { compareDecimals, parseDecimal } from "../schema/validation/decimal.ts";

/** `JSON.parse`, except that an integer which would lose a digit becomes a bigint, however it is spelt. */
export function parseArguments(json: string): Record<string, unknown> {
  return parseJsonWith(json, readNumber) as Record<string, unknown>;
}

function readNumber(literal: string): number | bigint {
  const number = Number(literal);
  if (Math.abs(number) <= Number.MAX_SAFE_INTEGER || !Number.isFinite(number)) return number;
  const written = parseDecimal(literal);
  if (written.exponent < 0) return number;
  const integer = written.digits * 10n ** BigInt(written.exponent);
  const printsAlike = compareDecimals(written, parseDecimal(String(number))) === 0;
  // Past 64 bits a number that prints alike is a quantity, such as 6.022e23, and no id.
  return printsAlike && (BigInt(number) === integer || Math.abs(number) > 2 ** 64) ? number : integer;
}

/** Why these arguments cannot go to a receiver that takes no bigint, or undefined if they hold none. */
export function whyRounded(args: unknown, receiver: string): string | undefined {
  const [path, integer] = leavesOf(args).find(([, leaf]) => typeof leaf === "bigint") ?? [];
  if (path === undefined) return undefined;
  return (
    `The tool did not run, because ${receiver} cannot take every digit of ${integer} at ${path}. ` +
    "The tool's schema must declare such an id as a string."
  );
}

/** Where the replacement of some arguments holds a long integer as a `number`, which has lost digits. */
export function roundedIn(replacement: unknown, original: unknown): string | undefined {
  const ids = leavesOf(original).flatMap(([, leaf]) => (typeof leaf === "bigint" ? Number(leaf) : []));
  const isRounded = (leaf: unknown): boolean =>
    typeof leaf === "number" && (ids.includes(leaf) || typeof readNumber(String(leaf)) === "bigint");
  return leavesOf(replacement).find(([, leaf]) => isRounded(leaf))?.[0];
}

/** With their JSON pointers. It uses a queue, since deep arguments would overflow the stack. */
function leavesOf(value: unknown): [path: string, leaf: unknown][] {
  const all: [string, unknown][] = [["", value]];
  for (const [path, each] of all) {
    if (typeof each !== "object" || each === null) continue;
    for (const [key, member] of Object.entries(each)) all.push([below(path, key), member]);
  }
  return all.filter(([, each]) => typeof each !== "object");
}
