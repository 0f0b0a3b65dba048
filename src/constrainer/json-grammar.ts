import type { Burn } from "../core/work.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { analyse, type UnenforcedSchemaKeyword } from "./analyse.ts";
import { hasValue } from "./plans/values.ts";
import { type Emptiness, explainEmpty } from "./shapes/explain-empty.ts";
import type { Term } from "./shapes/term.ts";
import type { State } from "./state.ts";
import { type Document, RootSlot } from "./syntax/json/slot.ts";
import { SPACINGS, type Whitespace } from "./syntax/json/spacing.ts";
import { ValueState } from "./syntax/json/value-state.ts";
import { QuotationSearch } from "./text/quotation-search.ts";
import type { StringShape } from "./text/recognizer.ts";
import type { SuffixTrie } from "./text/suffix-trie.ts";

export interface JsonSchemaOptions {
  /** `"schema"` keeps the order of `properties`, which forces more tokens. Default: `"any"`. */
  readonly keyOrder?: "any" | "schema" | undefined;
  /** False allows only declared keys, except where an object declares none or asks for more. Default: true. */
  readonly extraKeys?: boolean | undefined;
  /** `"spaced"` is `{"a": 1, "b": 2}` exactly, and `"compact"` has no spaces. Default: `"flexible"`. */
  readonly whitespace?: Whitespace | undefined;
  /** `"validate"` leaves out what the mask cannot enforce, and lists it in `unenforced`. Default: `"throw"`. */
  readonly unsupported?: "throw" | "validate" | undefined;
}

export interface JsonGrammarOptions extends JsonSchemaOptions {
  /** Integers are only digits, and a mantissa must be in range by itself. Default: false. */
  readonly plainNumbers?: boolean | undefined;
  /** The value must be an object, as a function's arguments are. Default: false. */
  readonly objectOnly?: boolean | undefined;
  /** An optional member that cannot be null may be written as `null`, for a `JsonReader` to drop. Default: false. */
  readonly nullOmits?: boolean | undefined;
  /** What strings marked `x-quote` are excerpts of. Without it, the mark is an annotation. */
  readonly source?: SuffixTrie | undefined;
  /** For error messages. */
  readonly functionName?: string | undefined;
}

export type { UnenforcedSchemaKeyword };

/** A schema, analysed once, from which any number of documents can be read. */
export class JsonGrammar {
  readonly unenforced: readonly UnenforcedSchemaKeyword[];
  /** The steps that the analysis took. */
  readonly work: number;
  private readonly document: Document;
  private readonly term: Term;
  private readonly quoted: ReadonlySet<StringShape>;

  constructor(
    readonly root: SchemaNode,
    options: JsonGrammarOptions = {},
  ) {
    const { whitespace = "flexible", nullOmits = false } = options;
    const { term, solver, unenforced } = analyse(root, options);
    this.term = term;
    this.unenforced = unenforced;
    this.work = solver.work;
    this.quoted = solver.quoted;
    this.document = { oracle: solver, spacing: SPACINGS[whitespace], nullOmits };
  }

  /** Searches a text for this schema's quotations, so that an analysis with that `source` finds them done. */
  async searchAhead(source: SuffixTrie, burn: Burn): Promise<void> {
    for (const each of this.quoted) {
      if ("words" in each) continue;
      const shape = { ...each, source };
      await QuotationSearch.of(shape).searchAhead(shape, burn);
    }
  }

  /** Why a subschema has no value. Undefined where it has one. */
  whyEmpty(node: SchemaNode): Emptiness | undefined {
    return explainEmpty([node], (term) => !hasValue(term, this.document.oracle));
  }

  /** The state before a document that `next` follows. */
  begin(next: State): State {
    return new ValueState(new RootSlot(this.document, this.term, next));
  }
}
