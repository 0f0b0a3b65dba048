import type { JsonSchemaObject } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { countWork } from "../core/work.ts";
import { type DraftRules, draftRulesOf, UNDECLARED } from "./draft-rules.ts";
import { below, keysOf } from "./json-pointer.ts";

/** A value in the document, and the resource that its references resolve against. */
export interface Place {
  readonly value: unknown;
  readonly pointer: string;
  readonly resource: Resource;
}

/** The root, or a subschema with an `$id`. */
export interface Resource {
  readonly value: unknown;
  readonly pointer: string;
  readonly id: string;
  readonly draftRules: DraftRules;
  readonly outer: Resource | undefined;
}

/** Stands in for the address of a document that has none, so that relative ids resolve. */
const DEFAULT_BASE = "schema://document/";
/** `$recursiveAnchor` is a dynamic anchor without a name. */
export const RECURSIVE_ANCHOR = "";

const DATA_KEYWORDS = new Set(["enum", "const", "default", "examples", "example"]);
const MAP_KEYWORDS = new Set([
  ...["properties", "patternProperties", "dependencies", "dependentSchemas"],
  ...["$defs", "definitions"],
]);
const SCHEMA_KEYWORDS = new Set([
  ...["allOf", "anyOf", "oneOf", "not", "if", "then", "else"],
  ...["prefixItems", "items", "additionalItems", "contains", "unevaluatedItems"],
  ...["additionalProperties", "propertyNames", "unevaluatedProperties"],
]);

/** Finds what references point to. Ids and anchors are indexed only once one is asked for. */
export class SchemaDocument {
  readonly root: Place;
  private readonly resources = new Map<unknown, Resource>();
  private readonly uris = new Map<Resource, string>();
  private readonly byUri = new Map<string, Place>();
  private readonly anchors = new Map<Resource, Map<string, Place>>();
  private readonly dynamicAnchors = new Map<Resource, Map<string, Place>>();
  private isIndexed = false;

  constructor(value: unknown) {
    const schema = isJsonObject(value) ? value : {};
    const id = [schema.$id, schema.id].find((name) => typeof name === "string") ?? "";
    const resource = {
      value,
      pointer: "",
      id,
      draftRules: draftRulesOf(schema, UNDECLARED),
      outer: undefined,
    };
    this.resources.set(value, resource);
    this.root = { value, pointer: "", resource };
  }

  /** The place of a value written inside `outer`. */
  place(value: unknown, pointer: string, outer: Resource): Place {
    if (!isJsonObject(value) || (typeof value.$id !== "string" && typeof value.id !== "string")) {
      return { value, pointer, resource: outer };
    }
    let resource = this.resources.get(value);
    if (resource === undefined) {
      const draftRules = draftRulesOf(value, outer.draftRules);
      const id = draftRules.idKeywords
        .map((keyword) => value[keyword])
        .find((name) => typeof name === "string");
      const isIgnored = draftRules.ignoresRefSiblings && value.$ref !== undefined;
      if (!id || id.startsWith("#") || isIgnored) return { value, pointer, resource: outer };
      resource = { value, pointer, id, draftRules, outer };
      this.resources.set(value, resource);
    }
    return { value, pointer, resource };
  }

  resolve(reference: string, from: Resource): Place | "missing" | "remote" {
    const [address, fragment] = splitReference(reference);
    if (address !== "") {
      this.index();
      const start = this.byUri.get(resolveUri(address, this.uriOf(from)));
      return start === undefined ? "remote" : (this.find(start, fragment) ?? "missing");
    }
    // Some tools put an id on every subschema and still mean the root by "#/definitions/…", so look outward.
    for (let resource: Resource | undefined = from; resource; resource = resource.outer) {
      const found = this.find({ value: resource.value, pointer: resource.pointer, resource }, fragment);
      if (found) return found;
    }
    return "missing";
  }

  dynamicAnchorsOf(resource: Resource): ReadonlyMap<string, Place> | undefined {
    this.index();
    return this.dynamicAnchors.get(resource);
  }

  private find(start: Place, fragment: string): Place | undefined {
    // The second try finds a key such as "100%" that was written without percent-encoding.
    return this.follow(start, percentDecode(fragment)) ?? this.follow(start, fragment);
  }

  private follow(start: Place, fragment: string): Place | undefined {
    countWork(10 + fragment.length);
    if (fragment === "") return start;
    const found = fragment.startsWith("/") ? this.descend(start, keysOf(fragment)) : undefined;
    if (found) return found;
    if (fragment === "/") return start;
    this.index();
    return this.anchors.get(start.resource)?.get(fragment);
  }

  private descend(start: Place, keys: readonly string[]): Place | undefined {
    let place = start;
    for (const key of keys) {
      const { value, pointer, resource } = place;
      if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
      place = this.place(Reflect.get(value, key), below(pointer, key), resource);
    }
    return place.value === undefined ? undefined : place;
  }

  private uriOf(resource: Resource): string {
    const unresolved: Resource[] = [];
    let known: Resource | undefined = resource;
    for (; known && !this.uris.has(known); known = known.outer) unresolved.push(known);
    let uri = (known && this.uris.get(known)) ?? DEFAULT_BASE;
    for (const inner of unresolved.reverse()) {
      uri = resolveUri(splitReference(inner.id)[0], uri);
      this.uris.set(inner, uri);
    }
    return uri;
  }

  /**
   * Indexes ids and anchors. Those under unknown keywords, such as OpenAPI's `components`, come last, so that
   * a real subschema wins where a name is used twice.
   */
  private index(): void {
    if (this.isIndexed) return;
    this.isIndexed = true;
    this.byUri.set(this.uriOf(this.root.resource), this.root);
    const seen = new Set<unknown>();
    const subschemas = [this.root];
    const others: Place[] = [];
    for (const queue of [subschemas, others]) {
      for (const place of queue) {
        const { value, pointer, resource } = place;
        if (typeof value !== "object" || value === null || seen.has(value)) continue;
        seen.add(value);
        countWork(20);
        if (isJsonObject(value)) this.register(value, place);
        for (const [key, member] of Object.entries(value)) {
          if (typeof member !== "object" || member === null || DATA_KEYWORDS.has(key)) continue;
          const at = below(pointer, key);
          if (MAP_KEYWORDS.has(key)) {
            for (const name of Object.keys(member))
              queue.push(this.place(member[name], below(at, name), resource));
          } else {
            const isKnown = Array.isArray(value) || SCHEMA_KEYWORDS.has(key);
            (isKnown ? queue : others).push(this.place(member, at, resource));
          }
        }
      }
    }
  }

  private register(schema: JsonSchemaObject, place: Place): void {
    const { resource } = place;
    const isResource = resource.value === schema;
    const name = (table: Map<Resource, Map<string, Place>>, anchor: unknown): void => {
      if (typeof anchor !== "string") return;
      const anchors = table.get(resource) ?? new Map<string, Place>();
      if (!anchors.has(anchor)) table.set(resource, anchors.set(anchor, place));
    };
    // An id in another draft's spelling (`id` or `$id`) sets no base URI, but references to it still resolve.
    for (const id of [schema.$id, schema.id]) {
      if (typeof id !== "string") continue;
      const [address, fragment] = splitReference(id);
      if (fragment !== "") name(this.anchors, fragment);
      if (address === "") continue;
      const base = this.uriOf(resource);
      const uri = isResource ? base : resolveUri(address, base);
      if (!this.byUri.has(uri)) this.byUri.set(uri, place);
    }
    name(this.anchors, schema.$anchor);
    name(this.anchors, schema.$dynamicAnchor);
    name(this.dynamicAnchors, schema.$dynamicAnchor);
    if (isResource && schema.$recursiveAnchor === true) name(this.dynamicAnchors, RECURSIVE_ANCHOR);
  }
}

export function splitReference(reference: string): [address: string, fragment: string] {
  const hash = reference.indexOf("#");
  return hash < 0 ? [reference, ""] : [reference.slice(0, hash), reference.slice(hash + 1)];
}

/** An address that cannot be resolved, such as a relative one under a URN, is compared as written. */
function resolveUri(address: string, base: string): string {
  if (address === "") return base;
  countWork(30 + (address.length + base.length) / 2);
  return URL.canParse(address, base) ? new URL(address, base).href : address;
}

function percentDecode(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
