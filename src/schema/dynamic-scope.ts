import { countWork } from "../core/work.ts";
import type { Place, Resource, SchemaDocument } from "./schema-document.ts";
import type { SchemaNode } from "./schema-node.ts";

/**
 * The dynamic anchors bound on the way to a subschema. A `$dynamicRef` has one target in each scope,
 * so reading a subschema once for each scope resolves it statically. Most documents have one scope.
 */
export class DynamicScope {
  /** The nodes read in this scope, by the object that they were read from. */
  readonly nodes = new Map<object, SchemaNode>();
  private readonly inner = new Map<Resource, DynamicScope>();

  constructor(
    private readonly document: SchemaDocument,
    private readonly resource: Resource = document.root.resource,
    private readonly outer?: DynamicScope,
  ) {}

  /** The scope inside `resource`: this one, unless the resource binds a new name. */
  enter(resource: Resource): DynamicScope {
    if (resource === this.resource) return this;
    let inner = this.inner.get(resource);
    if (inner === undefined) {
      const names = [...(this.document.dynamicAnchorsOf(resource)?.keys() ?? [])];
      inner = names.every((name) => this.find(name)) ? this : new DynamicScope(this.document, resource, this);
      this.inner.set(resource, inner);
    }
    return inner;
  }

  /** The outermost anchor of that name. */
  find(name: string): Place | undefined {
    let found: Place | undefined;
    for (let scope: DynamicScope | undefined = this; scope; scope = scope.outer) {
      countWork(1);
      found = this.document.dynamicAnchorsOf(scope.resource)?.get(name) ?? found;
    }
    return found;
  }
}
