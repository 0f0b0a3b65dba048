// What is read and compiled for a schema, cached by the schema's content. A server or a program compiles the
// functions of each request, and they are mostly the same.

import { LRUCache } from "lru-cache";
import { JsonGrammar, type JsonGrammarOptions } from "../constrainer/json-grammar.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { checkNesting } from "../schema/check-nesting.ts";
import { readSchema } from "../schema/read-schema.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { createProblemFinder, createQuoteFinder } from "../schema/validator.ts";

export interface CompiledSchema {
  readonly grammar: JsonGrammar;
  readonly findProblem: ReturnType<typeof createProblemFinder>;
  readonly findQuotes: ReturnType<typeof createQuoteFinder>;
}

/** A size counts the characters of a schema and the steps of its analysis, since its memory grows with both. */
const MAX_SIZE = 500_000;
/** A pattern's automaton may be large for its length, so the cache holds few. */
const PATTERN_SIZE = MAX_SIZE / 32;
/** A larger schema is not cached. Objects that share parts can have an exponentially long text. */
const MAX_VALUES = 20_000;
/** Nor is a deeper one. This also stops at an object that holds itself. */
const MAX_DEPTH = 200;

const roots = new LRUCache<string, SchemaNode>({ max: 512, maxSize: MAX_SIZE });
const cache = new LRUCache<string, CompiledSchema>({ max: 512, maxSize: MAX_SIZE });

/** A schema as a graph of nodes. @param content From `contentOf`. Without it, nothing is cached. */
export function readRoot(json: JsonSchema, content: string | undefined, functionName?: string): SchemaNode {
  const known = content && roots.get(content);
  if (known) return known;
  // From a copy, since the caller may change its own schema while the cache holds this one.
  const root = readSchema(content ? JSON.parse(content) : json, { functionName });
  checkNesting(json, root, functionName);
  if (content) roots.set(content, root, { size: content.length });
  return root;
}

/** @param content From `contentOf`. Without it, nothing is cached. */
export function compileSchema(
  content: string | undefined,
  root: SchemaNode,
  options: JsonGrammarOptions,
): CompiledSchema {
  if (content === undefined) return compile(root, options);
  const key = JSON.stringify(options) + content;
  const known = cache.get(key);
  if (known) return known;
  const compiled = compile(root, options);
  const patterns = content.split('"pattern').length - 1;
  // Work is counted in fractions of a step, and the cache takes only whole sizes.
  const size = Math.ceil(key.length + compiled.grammar.work + patterns * PATTERN_SIZE);
  cache.set(key, compiled, { size });
  return compiled;
}

function compile(root: SchemaNode, options: JsonGrammarOptions): CompiledSchema {
  const grammar = new JsonGrammar(root, options);
  return { grammar, findProblem: createProblemFinder(root), findQuotes: createQuoteFinder(root) };
}

/** The schema as JSON text, unless it is too large or the text would lose something, such as a bigint or NaN. */
export function contentOf(json: unknown): string | undefined {
  let values = 0;
  const isExact = (value: unknown, depth: number): boolean =>
    ++values <= MAX_VALUES &&
    depth <= MAX_DEPTH &&
    isJsonValue(value) &&
    (typeof value !== "object" || Object.values(value ?? {}).every((each) => isExact(each, depth + 1)));
  return isExact(json, 0) ? JSON.stringify(json) : undefined;
}

function isJsonValue(value: unknown): boolean {
  if (typeof value !== "object")
    return ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  if (Array.isArray(value)) return Object.keys(value).length === value.length;
  return value === null || Object.getPrototypeOf(value) === Object.prototype;
}
