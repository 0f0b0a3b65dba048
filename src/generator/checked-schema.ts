import { JsonGrammar } from "../constrainer/json-grammar.ts";
import { NothingToQuoteError, UnsatisfiableSchemaError } from "../core/errors.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { MAX_QUOTING_STEPS, MAX_QUOTING_STEPS_PER_CHARACTER } from "../core/limits.ts";
import { withFuel } from "../core/work.ts";
import type { DocumentSchema } from "../engine/script/script.ts";
import { readSchema } from "../schema/read-schema.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { inWords } from "../schema/validation/explain.ts";
import type { MarkedString } from "../schema/validation/marked-strings.ts";
import { isPlainZod } from "./plain-zod.ts";
import type { QuoteSource } from "./quote-source.ts";
import { copyOf, type QuotedValue, quotedValuesIn, withStrings } from "./quoted-values/string-schema.ts";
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
  /** As the model is shown it. */
  readonly shown: JsonSchemaObject;
  /** Where it has quoted numbers or dates: those, and the schema that the mask holds their words to. */
  readonly quoted?: { readonly values: ReadonlyMap<string, QuotedValue>; readonly masked: ReadSchema };
}

export function read(given: Schema, functionName?: string): ReadSchema {
  const source = readAsGiven(given, functionName);
  let values = source.content?.includes('"x-quote"') === false ? undefined : quotedValuesIn(source.root);
  if (!values?.size) return source;
  // An object that stands in two places is one node, unless the schema was read from its text.
  if (source.content === undefined) values = quotedValuesIn(readSchema(copyOf(source.json)));
  const masked = readAsGiven(withStrings(source.json, values, "mask"), functionName);
  return { ...source, shown: withStrings(source.json, values, "model"), quoted: { values, masked } };
}

function readAsGiven(given: Schema, functionName: string | undefined): ReadSchema {
  const json = toJsonSchema(given, { functionName });
  const content = contentOf(json);
  const object = typeof json === "boolean" ? {} : json;
  return {
    given,
    isStandard: json !== given,
    json: object,
    shown: object,
    root: readRoot(json, content, functionName),
    content,
    functionName,
  };
}

interface Style {
  readonly keyOrder: "any" | "schema";
  readonly whitespace: "spaced" | "compact";
}

/** A schema's mask, and the checks that its results go through afterwards. */
export class CheckedSchema implements DocumentSchema {
  readonly grammar: JsonGrammar;
  readonly keys: readonly string[];
  /** Whether a stream holds a result back until it has been validated, since a retry or a quoted value may change it. */
  readonly isHeld: boolean;
  /** What the model's own text is held to. */
  readonly masked: ReadSchema;
  private readonly compiled: CompiledSchema;

  constructor(
    readonly source: ReadSchema,
    private readonly style: Style,
    private readonly quotable?: QuoteSource,
  ) {
    this.masked = source.quoted?.masked ?? source;
    const { content, root, functionName } = this.masked;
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
    this.isHeld =
      source.quoted !== undefined ||
      this.grammar.unenforced.length > 0 ||
      (source.isStandard && !isPlainZod(source.given));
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

  /** The marked strings of a text that is valid by JSON Schema. */
  markedIn(json: string): MarkedString[] {
    return (this.quotable && this.compiled.findQuotes?.(json)) ?? [];
  }

  /** Checks the model's own text. */
  check(json: string): { quotes: Quote[] } | { problem: string } {
    const problem = this.findProblem(json);
    if (problem) return { problem: inWords(problem) };
    const marked = this.markedIn(json);
    const madeUp = marked.find(({ text, mustQuote }) => mustQuote && !this.quotable?.index().holds(text));
    if (madeUp) return { problem: `${madeUp.path || "the value"} must be an exact excerpt of the request` };
    return { quotes: this.quotable?.locate(marked) ?? [] };
  }
}
