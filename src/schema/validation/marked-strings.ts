import { below } from "../json-pointer.ts";
import type { SchemaNode } from "../schema-node.ts";
import { appliedTo, type Check, evaluating, unevaluatedParts } from "./applied.ts";
import { type Slot, slotsIn } from "./instance.ts";

/** A string of a value, at a place that is marked `x-quote`. */
export interface MarkedString {
  readonly path: string;
  readonly text: string;
  /** False where the value is also valid without the mark, as under another branch of an `anyOf`. */
  readonly mustQuote: boolean;
  /** Of the marked subschemas that apply to it. */
  readonly pointers: readonly string[];
}

/** The marked strings of a valid value, in the order of its parts. */
export function markedStrings(root: SchemaNode, top: Slot, check: Check): MarkedString[] {
  const found: MarkedString[] = [];
  const expand = (nodes: readonly SchemaNode[], slot: Slot, onlyNeeded: boolean): SchemaNode[] => [
    ...new Set(nodes.flatMap((node) => appliedTo(slot, node, check, onlyNeeded))),
  ];
  const visit = (slot: Slot, path: string, given: SchemaNode[], givenNeeded: SchemaNode[]): void => {
    const { value } = slot;
    const [nodes, needed] = [expand(given, slot, false), expand(givenNeeded, slot, true)];
    if (typeof value === "string" && nodes.some(isMarked)) {
      const pointers = nodes.filter(isMarked).map(({ pointer }) => pointer);
      found.push({ path, text: value, mustQuote: needed.some(isMarked), pointers });
    }
    if (typeof value !== "object" || value === null || nodes.length === 0) return;
    const rests = new Map(nodes.map((node) => [node, unevaluatedParts(node, slot, check)]));
    for (const part of slotsIn(value)) {
      const inner = (node: SchemaNode): SchemaNode[] => [
        ...evaluating(node, part, check),
        ...(rests.get(node) ?? []).flatMap(([rest, { key }]) => (key === part.key ? rest : [])),
      ];
      // Some item must meet `contains`, but not each that could.
      const innerNeeded = needed.flatMap((node) => inner(node).filter((each) => each !== node.contains));
      visit(part, below(path, String(part.key)), nodes.flatMap(inner), innerNeeded);
    }
  };
  visit(top, "", [root], [root]);
  return found;
}

export function isMarked(node: SchemaNode): boolean {
  return node["x-quote"] === true;
}
