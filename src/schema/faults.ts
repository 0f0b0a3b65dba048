import { InvalidSchemaError, UnsupportedSchemaError } from "../core/errors.ts";

/** Makes the errors of one schema, each naming the function that it belongs to. */
export class Faults {
  constructor(private readonly functionName: string | undefined) {}

  invalid(pointer: string, reason: string): InvalidSchemaError {
    return new InvalidSchemaError(reason, { pointer, functionName: this.functionName });
  }

  expected(pointer: string, kind: string, found: unknown): InvalidSchemaError {
    return this.invalid(pointer, `expected ${kind}, found ${describe(found)}`);
  }

  unsupported(pointer: string, keyword: string, reason: string): UnsupportedSchemaError {
    return new UnsupportedSchemaError(reason, { pointer, keyword, functionName: this.functionName });
  }
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 60));
  if (typeof value === "function") return "a function";
  if (Array.isArray(value)) return value.length === 0 ? "an empty array" : "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}
