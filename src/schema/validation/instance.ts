import { parseJsonWith } from "../../core/exact-json.ts";
import { decimalOf, parseDecimal } from "./decimal.ts";

/** A value with its parent and key, by which a number's source text is looked up. The root has no holder. */
export interface Slot {
  readonly value: unknown;
  readonly holder?: object | undefined;
  readonly key?: string | number | undefined;
}

/** What is wrong, and the JSON pointer to it from the value that was checked. */
export interface Problem {
  readonly path: string;
  readonly message: string;
  readonly keyword?: string | undefined;
}

/** A parsed JSON text: doubles for Ajv to read, and beside them each number as it was written. */
export class Instance {
  readonly root: Slot;
  /** A number that would reach the caller as Infinity, if there is one. */
  overflow: string | undefined;
  private readonly literals = new Map<object, Map<string, string>>();

  constructor(private readonly text: string) {
    const value = parseJsonWith(text, (literal, holder, key) => {
      this.literals.set(holder, (this.literals.get(holder) ?? new Map()).set(key, literal));
      const number = Number(literal);
      if (!Number.isFinite(number) && !isBareInteger(literal)) this.overflow = literal;
      return number;
    });
    this.root = { value };
  }

  /** The text of the number in a slot. */
  literal({ holder, key }: Slot): string {
    return (holder && this.literals.get(holder)?.get(String(key))) ?? this.text.trim();
  }
}

export function isBareInteger(literal: string): boolean {
  return !/[.eE]/.test(literal);
}

export function slotsIn(holder: object): Slot[] {
  return Object.entries(holder).map(([key, value]) => ({ value, holder, key }));
}

/**
 * A string that two values share exactly when they are equal. Omit `instance` for a value from the schema.
 */
export function fingerprint(slot: Slot, instance?: Instance): string {
  const { value } = slot;
  if (typeof value === "number" || typeof value === "bigint") {
    const { digits, exponent } = instance ? parseDecimal(instance.literal(slot)) : decimalOf(value);
    return `${digits}e${exponent}`;
  }
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = slotsIn(value).map(
    (member) => `${JSON.stringify(member.key)}:${fingerprint(member, instance)}`,
  );
  return Array.isArray(value) ? `[${members.join()}]` : `{${members.sort().join()}}`;
}
