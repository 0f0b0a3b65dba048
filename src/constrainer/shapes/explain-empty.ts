import { stringifyExactJson } from "../../core/exact-json.ts";
import { shorten } from "../../core/shorten.ts";
import { countWork } from "../../core/work.ts";
import { type Keyword, keywordsOf, type SchemaNode } from "../../schema/schema-node.ts";
import { Term } from "./term.ts";

/** Where and why a schema has no value. */
export interface Emptiness {
  readonly pointer: string;
  readonly reason: string;
}

/** Subschemas that apply to one value. */
type Group = readonly SchemaNode[];
type IsEmpty = (term: Term) => boolean;

interface Use {
  readonly node: SchemaNode;
  readonly keyword: Keyword;
}

/** Each keyword takes a run of the solver to test. */
const MAX_TESTED_KEYWORDS = 40;
const MAX_GROUP_SIZE = 40;

/** Leaving out the first would make the second stricter, so it is tested later, and only if that is gone. */
const QUALIFIES: Partial<Record<Keyword, Keyword>> = {
  properties: "additionalProperties",
  patternProperties: "additionalProperties",
  prefixItems: "items",
  minContains: "contains",
};

/**
 * Finds the innermost required subschema that has no value, and the keywords that clash there: a minimal
 * unsatisfiable subset, found by leaving out one keyword at a time. Undefined where the group has a value.
 */
export function explainEmpty(top: Group, isEmpty: IsEmpty): Emptiness | undefined {
  const hasNoValue = (group: Group): boolean =>
    isEmpty(group.reduce((term, node) => term.and(Term.of(node)), Term.ANYTHING));
  if (!hasNoValue(top)) return undefined;
  const seen = new Set<SchemaNode>();
  let innermost = top;
  for (let group: Group | undefined = top; group; ) {
    innermost = group;
    for (const node of group) seen.add(node);
    // Where every alternative is empty, the first one's fault is as good as any to show.
    const alternatives: Group[] = group.flatMap(({ anyOf, oneOf }) => {
      const branches = anyOf ?? oneOf;
      return branches?.every((branch) => hasNoValue([branch])) ? [[branches[0]]] : [];
    });
    const needed: Group[] = [...neededBy(group), ...alternatives];
    group = needed.find((inner) => inner.some((node) => !seen.has(node)) && hasNoValue(inner));
  }
  const { pointer } = innermost[0];
  return { pointer, reason: describe(clashIn(withParts(innermost), hasNoValue), pointer) };
}

/** The group, and the targets of its `$ref` and `allOf`. */
function withParts(group: Group): Group {
  const nodes = new Set(group);
  for (const { $ref = [], allOf = [] } of nodes) for (const part of [...$ref, ...allOf]) nodes.add(part);
  countWork(4 * nodes.size);
  return [...nodes];
}

/** The groups that must have a value for this one to have one. */
function neededBy(group: Group): Group[] {
  const nodes = withParts(group);
  const singles = nodes.map((node) => [node]);
  if (nodes.length > MAX_GROUP_SIZE) return singles;
  const keys = new Set(nodes.flatMap(({ required = [] }) => required));
  countWork(keys.size * nodes.length);
  const members = [...keys].map((key) => nodes.flatMap(({ properties }) => properties?.get(key) ?? []));
  const tupleLength = Math.max(...nodes.map(({ prefixItems = [] }) => prefixItems.length));
  const length = Math.min(tupleLength + 1, Math.max(...nodes.map(({ minItems = 0 }) => minItems)));
  const items = Array.from({ length }, (_, index) =>
    nodes.flatMap(({ prefixItems, items: rest }) => prefixItems?.[index] ?? rest ?? []),
  );
  const contained = nodes.flatMap(({ contains, minContains }) =>
    contains && minContains !== 0 ? [[contains]] : [],
  );
  return [...singles, ...members, ...items, ...contained];
}

function clashIn(nodes: Group, hasNoValue: (group: Group) => boolean): Use[] {
  const all = nodes
    .flatMap((node) => keywordsOf(node).map((keyword) => ({ node, keyword })))
    .filter(({ keyword }) => keyword !== "$ref" && keyword !== "allOf")
    .sort((a, b) => Number(a.keyword in QUALIFIES) - Number(b.keyword in QUALIFIES));
  if (all.length > MAX_TESTED_KEYWORDS) return [];
  return all.reduce((kept, use) => {
    const qualified = QUALIFIES[use.keyword];
    if (kept.some(({ node, keyword }) => node === use.node && keyword === qualified)) return kept;
    const rest = kept.filter((other) => other !== use);
    return hasNoValue(groupOf(rest)) ? rest : kept;
  }, all);
}

/** The subschemas with only these keywords. */
function groupOf(uses: readonly Use[]): Group {
  const copies = new Map<SchemaNode, SchemaNode>();
  for (const { node, keyword } of uses) {
    copies.set(node, { pointer: node.pointer, ...copies.get(node), [keyword]: node[keyword] });
  }
  return [...copies.values()];
}

function describe(clash: readonly Use[], pointer: string): string {
  if (clash.length === 0) return "no value validates against it";
  if (clash.length === 1) {
    const [{ node, keyword }] = clash;
    if (keyword === "type") return "it is false, which allows no value";
    if (keyword === "enum" && node.enum?.length === 0) {
      return node.spelling?.enum === "const" ? '"const" is not in "enum"' : '"enum" is empty';
    }
  }
  // Bounds clash only for one type, and naming that as a third keyword would hide the two at fault.
  const types = clash.filter(({ keyword }) => keyword === "type");
  const subject = types.length === 1 && clash.length > 2 ? types[0] : undefined;
  const names = clash.filter((use) => use !== subject).map((use) => show(use, pointer));
  const last = names.pop();
  const list =
    names.length === 0 ? last : `${names.length === 1 ? "both " : ""}${names.join(", ")} and ${last}`;
  return `no ${subject?.node.type?.join(" or ") ?? "value"} meets ${list}`;
}

function show({ node, keyword }: Use, pointer: string): string {
  const written = node.spelling?.[keyword] ?? keyword;
  const value = node[keyword];
  const isData = typeof value !== "object" || ["type", "enum", "required"].includes(keyword);
  const isSingle = Array.isArray(value) && value.length === 1 && (written === "type" || written === "const");
  const shown = isData ? `: ${shorten(stringifyExactJson(isSingle ? value[0] : value), 60)}` : "";
  return `"${written}"${shown}${node.pointer === pointer ? "" : ` (at #${node.pointer})`}`;
}
