import { below } from "../json-pointer.ts";
import type { SchemaNode } from "../schema-node.ts";

/** Something in a valid schema that its author probably did not mean. */
export interface SchemaWarning {
  readonly pointer: string;
  readonly message: string;
}

export function warningAt(node: SchemaNode, keys: readonly string[], message: string): SchemaWarning {
  return { pointer: keys.reduce(below, node.pointer), message };
}

/** A sentence to append, or nothing where there is no guess. */
export function didYouMean(meant: string | undefined): string {
  return meant === undefined ? "" : ` Did you mean ${JSON.stringify(meant)}?`;
}
