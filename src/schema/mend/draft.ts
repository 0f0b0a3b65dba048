import type { JsonSchemaObject } from "../../core/json-schema.ts";
import { below } from "../json-pointer.ts";

/** Told of each change, with a JSON pointer to the keyword. */
export type OnChange = (pointer: string, change: string) => void;

/** A copy of one subschema that is being mended. It can be changed only with a reason. */
export class Draft {
  private readonly copy: Record<string, unknown>;

  constructor(
    original: JsonSchemaObject,
    readonly pointer: string,
    private readonly onChange: OnChange,
  ) {
    this.copy = { ...original };
  }

  get schema(): JsonSchemaObject {
    return this.copy;
  }

  /** Reports a change at `keyword`, and sets these keywords. One that is undefined is removed. */
  change(keyword: string, change: string, values: JsonSchemaObject): void {
    this.onChange(below(this.pointer, keyword), change);
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined) delete this.copy[name];
      else this.copy[name] = value;
    }
  }

  loosen(keyword: string, reason: string): void {
    this.change(keyword, `is left out: ${reason}`, { [keyword]: undefined });
  }

  /** Puts mended subschemas in place, which have reported their own changes. */
  setSubschemas(keyword: string, subschemas: unknown): void {
    this.copy[keyword] = subschemas;
  }
}
