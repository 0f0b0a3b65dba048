// Leaves out the keywords that cannot be read, so that the rest of a schema still holds.

import { SchemaError } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json-schema.ts";
import { Faults } from "../faults.ts";
import { below, keysOf } from "../json-pointer.ts";
import { AssertionReader } from "../read-assertions.ts";
import { SchemaDocument } from "../schema-document.ts";
import type { Draft } from "./draft.ts";
import { DEFINITION_KEYWORDS, LIST_KEYWORDS, MAP_KEYWORDS } from "./keywords.ts";
import { translatePattern } from "./translate-pattern.ts";

export function loosenKeywords(draft: Draft): void {
  const reader = new AssertionReader(new Faults(undefined));
  for (const [keyword, value] of Object.entries(draft.schema)) {
    if (value == null) continue;
    try {
      reader.read({ pointer: "" }, draft.schema, keyword);
      if (keyword === "patternProperties")
        for (const key of Object.keys(value)) reader.pattern(key, "", keyword);
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      draft.loosen(keyword, error.reason);
      // The keys that the patterns allowed would otherwise all be refused.
      if (keyword === "patternProperties" && draft.schema.additionalProperties != null) {
        draft.loosen("additionalProperties", "it depends on patternProperties");
      }
      continue;
    }
    const fault = faultIn(keyword, value);
    if (fault) draft.loosen(keyword, fault);
  }
}

function faultIn(keyword: string, value: unknown): string | undefined {
  if (keyword === "pattern" && translatePattern(String(value)) === undefined)
    return "ECMAScript lacks some of its syntax";
  if (MAP_KEYWORDS.includes(keyword) && !isJsonObject(value)) return "expected an object";
  if (LIST_KEYWORDS.includes(keyword) && !Array.isArray(value)) return "expected an array";
  const isEmpty = Array.isArray(value) && value.length === 0;
  return isEmpty && ["enum", "anyOf", "oneOf"].includes(keyword) ? "it is empty" : undefined;
}

/**
 * Points a broken `$ref` at the one definition of its name, or else leaves it out. Frameworks break
 * references when they nest a model's schema inside a tool's, or rename `definitions`.
 */
export function mendReferences(root: unknown, drafts: readonly Draft[]): void {
  const document = new SchemaDocument(root);
  const definitions = new Map<string, string[]>();
  for (const { pointer } of drafts) {
    const [holder, name] = keysOf(pointer).slice(-2);
    if (!DEFINITION_KEYWORDS.includes(holder)) continue;
    const pointers = definitions.get(name) ?? [];
    pointers.push(pointer);
    definitions.set(name, pointers);
  }
  for (const draft of drafts) {
    const { $ref } = draft.schema;
    if ($ref == null || (typeof $ref === "string" && resolves(document, $ref, draft.pointer))) continue;
    const targets = typeof $ref === "string" ? definitions.get($ref.slice($ref.lastIndexOf("/") + 1)) : [];
    if (targets?.length === 1)
      draft.change("$ref", `is read as "#${targets[0]}"`, { $ref: `#${targets[0]}` });
    else draft.loosen("$ref", "it points to nothing in this schema");
  }
}

function resolves(document: SchemaDocument, reference: string, from: string): boolean {
  let place = document.root;
  for (const key of keysOf(from)) {
    place = document.place(Object(place.value)[key], below(place.pointer, key), place.resource);
  }
  return typeof document.resolve(reference, place.resource) === "object";
}
