/** A JSON Schema of any supported draft. */
export type JsonSchema = boolean | JsonSchemaObject;

export type JsonSchemaObject = { readonly [keyword: string]: unknown };

/** A JSON value. An integer that a double cannot hold may be given as a bigint. */
export type JsonValue =
  null | boolean | number | bigint | string | readonly JsonValue[] | { readonly [key: string]: JsonValue };

/** Unlike `isObject`, it is false for an array, and for a built-in object such as a Map or a Date. */
export function isJsonObject(value: unknown): value is JsonSchemaObject {
  return Object.prototype.toString.call(value) === "[object Object]";
}
