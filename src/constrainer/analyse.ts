import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../core/errors.ts";
import { MAX_ANALYSIS_STEPS } from "../core/limits.ts";
import { countWork, isOutOfWork, WorkLimitError } from "../core/work.ts";
import { keywordsOf, type SchemaNode } from "../schema/schema-node.ts";
import { Solver } from "./plans/solver.ts";
import { hasValue } from "./plans/values.ts";
import { explainEmpty } from "./shapes/explain-empty.ts";
import { blame, Refusal } from "./shapes/refusal.ts";
import { refusedPatterns, relax } from "./shapes/relaxation.ts";
import { Term } from "./shapes/term.ts";
import type { SuffixTrie } from "./text/suffix-trie.ts";
import { ValueTooLarge, WorkBudget } from "./work-budget.ts";

/** A keyword that only a check of the finished text can enforce. */
export interface UnenforcedSchemaKeyword {
  readonly keyword: string;
  readonly pointer: string;
  readonly reason: string;
}

/** See `JsonGrammarOptions`. */
interface Options {
  readonly keyOrder?: "any" | "schema" | undefined;
  readonly extraKeys?: boolean | undefined;
  readonly unsupported?: "throw" | "validate" | undefined;
  readonly plainNumbers?: boolean | undefined;
  readonly objectOnly?: boolean | undefined;
  readonly functionName?: string | undefined;
  readonly source?: SuffixTrie | undefined;
}

interface Solution {
  readonly solver: Solver;
  readonly refusals: readonly Refusal[];
}

export interface AnalysedSchema {
  readonly term: Term;
  readonly solver: Solver;
  readonly unenforced: readonly UnenforcedSchemaKeyword[];
}

/** Leaving a keyword out means starting again, so both the attempts and their total work are bounded. */
const MAX_ATTEMPTS = 100;
const MAX_TOTAL_WORK = 4 * MAX_ANALYSIS_STEPS;

/** In steps of a request's work: what even the smallest schema costs, with its part of the reply's script. */
const SCHEMA_COST = 3_000;

/** Solves all that a document can reach. @throws UnsupportedSchemaError, UnsatisfiableSchemaError */
export function analyse(root: SchemaNode, options: Options): AnalysedSchema {
  try {
    return analyseOrRefuse(root, options);
  } catch (error) {
    const refusal = error instanceof WorkLimitError ? blame([root], (node) => node, error) : error;
    if (!(refusal instanceof Refusal)) throw error;
    const { functionName } = options;
    throw new UnsupportedSchemaError(refusal.message, { ...describe(refusal), functionName });
  }
}

function analyseOrRefuse(root: SchemaNode, options: Options): AnalysedSchema {
  const { objectOnly = false, extraKeys = true, functionName } = options;
  countWork(SCHEMA_COST);
  const top: SchemaNode = objectOnly ? { pointer: "", type: ["object"], allOf: [root] } : root;
  const term = Term.of(top);
  let { solver, refusals } = solve(root, term, options);
  if (!extraKeys && !hasValue(term, solver)) {
    // If only undeclared keys can satisfy the schema, allow them after all.
    ({ solver, refusals } = solve(root, term, { ...options, extraKeys: true }));
  }
  if (objectOnly && root.type?.length && !root.type.includes("object")) {
    const reason = `no object validates against it, since its "type" is ${root.type.join(" or ")}`;
    throw new UnsatisfiableSchemaError(reason, { pointer: root.pointer, functionName });
  }
  const emptiness = explainEmpty([top], (each) => !hasValue(each, solver));
  if (emptiness) throw new UnsatisfiableSchemaError(emptiness.reason, { ...emptiness, functionName });
  return { term, solver, unenforced: refusals.map(describe) };
}

function solve(root: SchemaNode, term: Term, options: Options): Solution {
  const { keyOrder = "any", extraKeys = true, plainNumbers = false, source } = options;
  const mayRelax = options.unsupported === "validate";
  const preferences = { keyOrder, extraKeys, plainNumbers, source };
  const refusals: Refusal[] = [];
  // If every value is too large, the final check would fail on every result.
  const needsOversized = (budget: WorkBudget): boolean => {
    const lenient = { ...preferences, extraKeys: true, skipsOversized: true };
    const solver = new Solver(relax(root, refusals), lenient, budget);
    return refusalOf(() => solver.valuesOf(term)) === undefined && !hasValue(term, solver);
  };
  for (let attempts = 0, spent = 0; attempts < MAX_ATTEMPTS && spent <= MAX_TOTAL_WORK; attempts++) {
    const budget = new WorkBudget(MAX_ANALYSIS_STEPS);
    const solver = new Solver(relax(root, refusals), preferences, budget);
    const refusal = refusalOf(() => solver.explore(term));
    if (refusal === undefined) return { solver, refusals };
    if (!mayRelax || (refusal.cause instanceof ValueTooLarge && needsOversized(budget))) throw refusal;
    const isLikeIt = ({ node, keyword }: Refusal): boolean =>
      node === refusal.node && keyword === refusal.keyword;
    if (refusals.some(isLikeIt)) break;
    // Real schemas repeat an unsupported pattern hundreds of times, so drop them all in one attempt.
    const isFirstPattern =
      refusal.keyword === "pattern" && refusals.every(({ keyword }) => keyword !== "pattern");
    const others = isFirstPattern ? refusedPatterns(root) : [];
    refusals.push(refusal);
    for (const other of others) if (!isLikeIt(other)) refusals.push(other);
    spent += budget.spent;
  }
  const typeOnly = (node: SchemaNode): SchemaNode =>
    node === root ? { pointer: root.pointer, ...(root.type && { type: root.type }) } : node;
  const solver = new Solver(typeOnly, preferences, new WorkBudget(MAX_ANALYSIS_STEPS));
  solver.explore(term);
  const reason = "too much of the schema was refused, so the mask holds only the type of the whole value";
  const dropped = keywordsOf(root).filter((keyword) => keyword !== "type");
  return { solver, refusals: dropped.map((keyword) => new Refusal(root, keyword, reason)) };
}

function refusalOf(work: () => unknown): Refusal | undefined {
  try {
    work();
    return undefined;
  } catch (error) {
    if (error instanceof Refusal && !isOutOfWork()) return error;
    throw error;
  }
}

function describe({ node, keyword, message }: Refusal): UnenforcedSchemaKeyword {
  const written = node.spelling?.[keyword] ?? keyword;
  return { keyword: written, pointer: `${node.pointer}/${written}`, reason: message };
}
