import { InvalidArgumentError } from "./errors.ts";

export type Rule = readonly [expected: string, holds: (value: unknown) => boolean];

/** A rule for every option, so that none can be added to a type and left unchecked. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

export function integerFrom(least: number): Rule {
  return [
    `an integer of at least ${least}`,
    (value) => Number.isSafeInteger(value) && Number(value) >= least,
  ];
}

export function oneOf(...values: readonly unknown[]): Rule {
  return [values.map(show).join(" or "), (value) => values.includes(value)];
}

export function either(first: Rule, second: Rule): Rule {
  return [`${first[0]}, or ${second[0]}`, (value) => first[1](value) || second[1](value)];
}

export function ofType(type: "string" | "boolean" | "function"): Rule {
  return [`a ${type}`, (value) => typeof value === type];
}

export const NAME: Rule = ["a non-empty string", (value) => typeof value === "string" && value !== ""];
export const LIST: Rule = ["an array", Array.isArray];
export const SIGNAL: Rule = ["an AbortSignal", (value) => isObject(value) && "throwIfAborted" in value];

/** Refuses a bad value, and also an unknown name: a misspelt `max_tokens` must not pass for no limit. */
export function checkOptions(options: object, rules: Readonly<Record<string, Rule>>): void {
  if (!isObject(options)) throw new InvalidArgumentError(`Options must be an object, not ${show(options)}.`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(rules, name)) {
      const known = Object.keys(rules).join(", ");
      throw new InvalidArgumentError(`Unknown option ${JSON.stringify(name)}. Known options: ${known}.`);
    }
    const [expected, holds] = rules[name];
    if (!holds(value)) throw new InvalidArgumentError(`${name} must be ${expected}, not ${show(value)}.`);
  }
}

function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a class or function";
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  return isObject(value) ? "this object" : String(value);
}
