import { isJsonObject } from "../../core/json-schema.ts";
import { MAX_JSON_LEVELS } from "../../core/limits.ts";
import { isObject, ofType, oneOf, type Rule } from "../../core/option-rules.ts";
import { ApiError, invalid } from "../errors.ts";

export const OBJECT: Rule = ["an object", isJsonObject];

/** A value in a request's body, with the path by which an error names it. A null counts as absent. */
export class Field {
  readonly value: unknown;
  private readonly isNull: boolean;

  constructor(
    value: unknown,
    readonly path = "",
  ) {
    this.value = value ?? undefined;
    this.isNull = value === null;
  }

  get isGiven(): boolean {
    return this.value !== undefined;
  }

  get isObject(): boolean {
    return OBJECT[1](this.value);
  }

  /** Whether it is `[]` or `{}`. PHP and Lua cannot tell the two apart, so each passes for the other. */
  get isEmpty(): boolean {
    return isObject(this.value) && Object.keys(this.value).length === 0;
  }

  /** This field, or undefined where it is absent, for use with `?.`. */
  get optional(): Field | undefined {
    return this.isGiven ? this : undefined;
  }

  /** For text, where clients write null for none. A missing key is still an error, since it may be misspelt. */
  get orEmpty(): Field {
    return this.isNull ? new Field("", this.path) : this;
  }

  read<T>([expected, holds]: Rule): T {
    if (!this.isGiven) {
      const message = `Missing required parameter '${this.path}': it must be ${expected}.`;
      throw new ApiError(400, "missing_required_parameter", message, this.path);
    }
    if (!holds(this.value)) throw invalid(this.path, `it must be ${expected}.`);
    return this.value as T;
  }

  string(): string {
    return this.read(ofType("string"));
  }

  boolean(): boolean {
    return this.read(ofType("boolean"));
  }

  oneOf<const T extends string>(...values: readonly T[]): T {
    return this.read(oneOf(...values));
  }

  object(): Record<string, unknown> {
    return Array.isArray(this.value) && this.isEmpty ? {} : this.read(OBJECT);
  }

  at(key: string): Field {
    return new Field(this.object()[key], this.path ? `${this.path}.${key}` : key);
  }

  /** The first of these spellings that is given, or else the first. */
  first(key: string, ...others: readonly string[]): Field {
    return [key, ...others].map((each) => this.at(each)).find(({ isGiven }) => isGiven) ?? this.at(key);
  }

  items(): Field[] {
    const items = this.isEmpty ? [] : this.read<unknown[]>(["an array", Array.isArray]);
    return items.map((item, index) => new Field(item, `${this.path}[${index}]`));
  }
}

/** Templates write data by recursion, and a deep value would overflow the stack. */
export function checkDepth(path: string, value: unknown): void {
  let level = [value].filter(isObject);
  for (let depth = 1; level.length > 0; depth++) {
    if (depth > MAX_JSON_LEVELS)
      throw invalid(path, `it is nested more than ${MAX_JSON_LEVELS} levels deep.`);
    level = level.flatMap((holder) => Object.values(holder).filter(isObject));
  }
}
