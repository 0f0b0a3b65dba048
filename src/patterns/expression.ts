import type { CharSet } from "./char-set.ts";

/** A pattern with its syntax and flags resolved. */
export type Expression =
  | { readonly kind: "chars"; readonly set: CharSet }
  | { readonly kind: "sequence"; readonly items: readonly Expression[] }
  | { readonly kind: "choice"; readonly options: readonly Expression[] }
  | { readonly kind: "start" | "end" }
  | Repeat
  | Look
  /** Only groups that a backreference names; `group` is the offset of the group in the source. */
  | { readonly kind: "capture"; readonly group: number; readonly body: Expression }
  | Backreference;

export interface Repeat {
  readonly kind: "repeat";
  readonly body: Expression;
  readonly min: number;
  readonly max: number;
  readonly greedy: boolean;
  /** The source offsets of the body. Captures between them are forgotten at each iteration. */
  readonly span?: readonly [number, number];
}

export interface Look {
  readonly kind: "look";
  readonly body: Expression;
  readonly behind: boolean;
  readonly negated: boolean;
}

export interface Backreference {
  readonly kind: "backreference";
  /** Several groups may share a name. */
  readonly groups: readonly number[];
}

export function chars(set: CharSet): Expression {
  return { kind: "chars", set };
}

export function sequence(parts: readonly Expression[]): Expression {
  const items = parts.flatMap(itemsOf);
  return items.length === 1 ? items[0] : { kind: "sequence", items };
}

export function choice(options: readonly Expression[]): Expression {
  return options.length === 1 ? options[0] : { kind: "choice", options };
}

export function star(body: Expression): Expression {
  return { kind: "repeat", body, min: 0, max: Infinity, greedy: true };
}

export function itemsOf(expression: Expression): readonly Expression[] {
  return expression.kind === "sequence" ? expression.items : [expression];
}
