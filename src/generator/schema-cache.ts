// What is compiled for a schema, cached by the schema's content. A server or a program makes a new generator for
// each request, mostly with the same schemas.

import { LRUCache } from "lru-cache";
import { JsonGrammar, type JsonGrammarOptions } from "../constrainer/json-grammar.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { resumable } from "../core/work.ts";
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

const cache = new LRUCache<string, CompiledSchema>({ max: 512, maxSize: MAX_SIZE });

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
  // From a copy, since the caller may change its own schema while the cache holds this one.
  const copy = resumable("copy", () => readSchema(JSON.parse(content), options));
  const compiled = compile(copy, options);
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
export function contentOf(json: JsonSchema): string | undefined {
  let values = 0;
  let isExact = true;
  const text = JSON.stringify(json, function (this: Record<string, unknown>, key, value) {
    isExact &&= ++values <= MAX_VALUES && value === this[key] && isJsonValue(value);
    return isExact ? value : undefined;
  });
  return isExact ? text : undefined;
}

function isJsonValue(value: unknown): boolean {
  if (typeof value !== "object")
    return ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  return value === null || Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
}
