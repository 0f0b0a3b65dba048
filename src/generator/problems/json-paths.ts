import { parseExactJson, stringifyExactJson } from "../../core/exact-json.ts";
import type { JsonValue } from "../../core/json-schema.ts";
import { below } from "../../schema/json-pointer.ts";

export type Path = readonly string[];

export function pointerOf(path: Path): string {
  return path.reduce(below, "");
}

/** A path is within itself. */
export function isWithin(path: Path, outer: Path): boolean {
  return outer.every((key, index) => key === path[index]);
}

export function valueAt(root: JsonValue | undefined, path: Path): JsonValue | undefined {
  return path.reduce(
    (value, key) => (Object.hasOwn(Object(value), key) ? Object(value)[key] : undefined),
    root,
  );
}

/** The JSON text with another value at a path, or without the member there. */
export function withValue(json: string, path: Path, value: JsonValue | undefined): string {
  const top = { value: parseExactJson(json) };
  const holder = valueAt(top, ["value", ...path].slice(0, -1));
  Object.defineProperty(Object(holder), path.at(-1) ?? "value", { value, enumerable: true });
  return stringifyExactJson(top.value);
}

/** Every string, number and constant in a value. */
export function* scalarsIn(value: JsonValue, path: Path = []): Generator<[Path, JsonValue]> {
  if (typeof value !== "object" || value === null) yield [path, value];
  else for (const [key, inner] of Object.entries(value)) yield* scalarsIn(inner, [...path, key]);
}
