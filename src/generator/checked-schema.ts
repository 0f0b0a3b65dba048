import { JsonGrammar } from "../constrainer/json-grammar.ts";
import { NothingToQuoteError, UnsatisfiableSchemaError } from "../core/errors.ts";
import { copyExactJson } from "../core/exact-json.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { MAX_QUOTING_STEPS, MAX_QUOTING_STEPS_PER_CHARACTER } from "../core/limits.ts";
import { once } from "../core/once.ts";
import { withFuel } from "../core/work.ts";
import type { DocumentSchema } from "../engine/script/script.ts";
import { KeyHabits } from "../engine/speculation/habits.ts";
import { readSchema } from "../schema/read-schema.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { type Schema, toJsonSchema } from "../schema/standard-schema.ts";
import { inWords } from "../schema/validation/explain.ts";
import type { MarkedString } from "../schema/validation/marked-strings.ts";
import { isPlainZod } from "./plain-zod.ts";
import type { QuoteSource } from "./quote-source.ts";
import type { ValueKind } from "./quoted-values/reading.ts";
import { type QuotedValue, quotedValuesIn, withStrings } from "./quoted-values/string-schema.ts";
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
  readonly quoted?: {
    readonly values: ReadonlyMap<string, QuotedValue>;
    readonly masked: ReadSchema;
    /** The patterns know the words for dates only in English. */
    readonly maskedInAnyLanguage: () => ReadSchema;
  };
}

export function read(given: Schema, functionName?: string): ReadSchema {
  const source = readAsGiven(given, functionName);
  let values = source.content?.includes('"x-quote"') === false ? undefined : quotedValuesIn(source.root);
  if (!values?.size) return source;
  // An object that stands in two places is one node, unless the schema was read from its text.
  if (source.content === undefined)
    values = quotedValuesIn(readSchema(copyExactJson(source.json) as JsonSchemaObject));
  const maskFor = (...kinds: ValueKind[]): ReadSchema =>
    readAsGiven(withStrings(source.json, values, kinds), functionName);
  const masked = maskFor("number", "date", "date-time", "time");
  const quoted = { values, masked, maskedInAnyLanguage: once(() => maskFor("number")) };
  // The patterns would only puzzle a model.
  return { ...source, shown: withStrings(source.json, values), quoted };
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

/** They last as long as what is compiled for a schema, and so from one request to the next. */
const habits = new WeakMap<CompiledSchema, KeyHabits>();

interface Style {
  readonly keyOrder: "any" | "schema";
  readonly whitespace: "spaced" | "compact";
}

/** A schema's mask, and the checks that its results go through afterwards. */
export class CheckedSchema implements DocumentSchema {
  readonly grammar: JsonGrammar;
  readonly habits: KeyHabits;
  /** Whether a stream holds a result back until it has been validated, since a retry or a quoted value may change it. */
  readonly isHeld: boolean;
  private readonly compiled: CompiledSchema;

  constructor(
    readonly source: ReadSchema,
    private readonly style: Style,
    private readonly quotable?: QuoteSource,
    /** What the model's own text is held to. */
    readonly masked: ReadSchema = source.quoted?.masked ?? source,
  ) {
    const { content, root, functionName } = masked;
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
    const { properties, required } = source.json;
    this.habits =
      habits.get(this.compiled) ?? new KeyHabits(Object.keys(properties ?? {}), [required].flat());
    habits.set(this.compiled, this.habits);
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
  async quoting(quotable: QuoteSource, signal?: AbortSignal, locale = "en"): Promise<CheckedSchema> {
    if (!this.hasQuotes) return this;
    const { source, style } = this;
    const masked = /^en\b/i.test(locale) ? this.masked : (source.quoted?.maskedInAnyLanguage() ?? source);
    if (masked !== this.masked)
      return new CheckedSchema(source, style, undefined, masked).quoting(quotable, signal);
    try {
      const bind = (): CheckedSchema => new CheckedSchema(source, style, quotable, masked);
      const steps = MAX_QUOTING_STEPS + MAX_QUOTING_STEPS_PER_CHARACTER * quotable.length;
      return await withFuel({ steps }, signal, async (burn) => {
        await this.grammar.searchAhead(await burn(() => quotable.index()), burn);
        return burn(bind);
      });
    } catch (error) {
      if (!(error instanceof UnsatisfiableSchemaError)) throw error;
      const value = source.quoted?.values.get(error.pointer);
      const reason = value ? `nothing in it looks like a ${value.kind}` : error.reason;
      throw new NothingToQuoteError(reason, error);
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
