import { JsonGrammar } from "../constrainer/json-grammar.ts";
import { NothingToQuoteError, UnsatisfiableSchemaError } from "../core/errors.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { MAX_QUOTING_STEPS, MAX_QUOTING_STEPS_PER_CHARACTER } from "../core/limits.ts";
import { withFuel } from "../core/work.ts";
import type { DocumentSchema } from "../engine/script/script.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { parseWith, type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { inWords } from "../schema/validation/explain.ts";
import { isPlainZod } from "./plain-zod.ts";
import type { QuoteSource } from "./quote-source.ts";
import type { Quote } from "./results.ts";
import { type CompiledSchema, compileSchema, contentOf, readRoot } from "./schema-cache.ts";

/** A well-formed schema: as given, as JSON Schema, and as a graph of nodes. */
export interface ReadSchema {
  readonly given: Schema;
  readonly isStandard: boolean;
  readonly json: JsonSchemaObject;
  readonly root: SchemaNode;
  /** Its text when it was read, by which what is compiled for it is cached. */
  readonly content: string | undefined;
  /** Whose parameters it describes. Absent for a structured answer. */
  readonly functionName: string | undefined;
}

export function read(given: Schema, functionName?: string): ReadSchema {
  const json = toJsonSchema(given, { functionName });
  const content = contentOf(json);
  return {
    given,
    isStandard: json !== given,
    json: typeof json === "boolean" ? {} : json,
    root: readRoot(json, content, functionName),
    content,
    functionName,
  };
}

export type Verdict = { value: unknown; quotes: Quote[] } | { problem: string };

interface Style {
  readonly keyOrder: "any" | "schema";
  readonly whitespace: "spaced" | "compact";
}

/** A schema's mask, and the checks that its results go through afterwards. */
export class CheckedSchema implements DocumentSchema {
  readonly grammar: JsonGrammar;
  readonly keys: readonly string[];
  /** Whether a stream holds a result back until it has been validated, so that it can still be retried. */
  readonly isHeld: boolean;
  private readonly compiled: CompiledSchema;

  constructor(
    readonly source: ReadSchema,
    private readonly style: Style,
    private readonly quotable?: QuoteSource,
  ) {
    const { content, root, functionName } = source;
    const options = {
      ...style,
      extraKeys: false,
      unsupported: "validate",
      plainNumbers: true,
      nullOmits: true,
      objectOnly: functionName !== undefined,
      functionName,
    } as const;
    this.compiled = compileSchema(content, root, options);
    const { grammar } = this.compiled;
    this.grammar = quotable
      ? new JsonGrammar(grammar.root, { ...options, source: quotable.index() })
      : grammar;
    this.keys = Object.keys(source.json.properties ?? {});
    this.isHeld = this.grammar.unenforced.length > 0 || (source.isStandard && !isPlainZod(source.given));
  }

  /** Whether the mask can let a bad result through. A Standard Schema does not show its refinements. */
  get mayFail(): boolean {
    return this.source.isStandard || this.grammar.unenforced.length > 0;
  }

  get hasQuotes(): boolean {
    return this.compiled.findQuotes !== undefined;
  }

  /** The schema for one request, whose texts its `x-quote` strings are excerpts of. @throws NothingToQuoteError */
  async quoting(quotable: QuoteSource, signal?: AbortSignal): Promise<CheckedSchema> {
    if (!this.hasQuotes) return this;
    try {
      const bind = (): CheckedSchema => new CheckedSchema(this.source, this.style, quotable);
      const steps = MAX_QUOTING_STEPS + MAX_QUOTING_STEPS_PER_CHARACTER * quotable.length;
      return await withFuel({ steps }, signal, async (burn) => {
        await this.grammar.searchAhead(await burn(() => quotable.index()), burn);
        return burn(bind);
      });
    } catch (error) {
      throw error instanceof UnsatisfiableSchemaError ? new NothingToQuoteError(error.reason, error) : error;
    }
  }

  /** By JSON Schema alone. */
  findProblem(json: string): ReturnType<CompiledSchema["findProblem"]> {
    return this.compiled.findProblem(json);
  }

  async check(json: string): Promise<Verdict> {
    const { findQuotes } = this.compiled;
    const problem = this.findProblem(json);
    if (problem) return { problem: inWords(problem) };
    const marked = (this.quotable && findQuotes?.(json)) ?? [];
    const madeUp = marked.find(({ text, mustQuote }) => mustQuote && !this.quotable?.index().holds(text));
    if (madeUp) return { problem: `${madeUp.path || "the value"} must be an exact excerpt of the request` };
    const parsed = await parseWith(this.source.given, JSON.parse(json));
    return "value" in parsed ? { ...parsed, quotes: this.quotable?.locate(marked) ?? [] } : parsed;
  }
}
