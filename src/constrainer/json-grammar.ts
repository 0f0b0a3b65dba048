import { UnsatisfiableSchemaError, UnsupportedSchemaError } from "../core/errors.ts";
import type { SchemaNode } from "../schema/schema-node.ts";
import { type Document, RootSlot } from "./json/slot.ts";
import { SPACINGS, type Whitespace } from "./json/spacing.ts";
import { ValueState } from "./json/value-state.ts";
import { MAX_WORK, WorkBudget } from "./limits.ts";
import { Solver } from "./plans/solver.ts";
import { hasValue } from "./plans/values.ts";
import { Refusal } from "./shapes/refusal.ts";
import { relax } from "./shapes/relaxation.ts";
import { Term } from "./shapes/term.ts";
import type { State } from "./state.ts";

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
  /** For error messages. */
  readonly functionName?: string | undefined;
}

/** A keyword that only a check of the finished text can enforce. */
export interface UnenforcedKeyword {
  readonly keyword: string;
  readonly pointer: string;
  readonly reason: string;
}

/** Leaving a keyword out means starting again, so both the attempts and their total work are bounded. */
const MAX_ATTEMPTS = 100;
const MAX_TOTAL_WORK = 4 * MAX_WORK;

/** A schema, analysed once, from which any number of documents can be read. */
export class JsonGrammar {
  readonly unenforced: readonly UnenforcedKeyword[];
  private readonly document: Document;
  private readonly term: Term;

  constructor(
    readonly root: SchemaNode,
    options: JsonGrammarOptions = {},
  ) {
    const { whitespace = "flexible", objectOnly = false, functionName } = options;
    this.term = objectOnly ? Term.of({ pointer: "", type: ["object"], allOf: [root] }) : Term.of(root);
    const { solver, refusals } = analyse(root, this.term, options);
    if (!hasValue(this.term, solver)) {
      const reason = `no ${objectOnly ? "object" : "value"} validates against it`;
      throw new UnsatisfiableSchemaError(reason, {
        pointer: emptiestNode(root, solver).pointer,
        functionName,
      });
    }
    this.unenforced = refusals.map(describe);
    this.document = { oracle: solver, spacing: SPACINGS[whitespace] };
  }

  /** The state before a document that `next` follows. */
  begin(next: State): State {
    return new ValueState(new RootSlot(this.document, this.term, next));
  }
}

function analyse(
  root: SchemaNode,
  term: Term,
  options: JsonGrammarOptions,
): { solver: Solver; refusals: Refusal[] } {
  const { keyOrder = "any", extraKeys = true, plainNumbers = false, unsupported, functionName } = options;
  const refusals: Refusal[] = [];
  for (let spent = 0; ; ) {
    const budget = new WorkBudget(MAX_WORK);
    const solver = new Solver(relax(root, refusals), { keyOrder, extraKeys, plainNumbers }, budget);
    try {
      solver.explore(term);
      return { solver, refusals };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      spent += budget.spent;
      const isRepeat = refusals.some(({ node, keyword }) => node === error.node && keyword === error.keyword);
      if (
        unsupported !== "validate" ||
        isRepeat ||
        spent > MAX_TOTAL_WORK ||
        refusals.push(error) > MAX_ATTEMPTS
      ) {
        throw new UnsupportedSchemaError(error.message, { ...describe(error), functionName });
      }
    }
  }
}

function describe({ node, keyword, message }: Refusal): UnenforcedKeyword {
  const written = node.spelling?.[keyword] ?? keyword;
  return { keyword: written, pointer: `${node.pointer}/${written}`, reason: message };
}

/** Follows the parts that a value cannot do without, down to the innermost one that nothing satisfies. */
function emptiestNode(root: SchemaNode, solver: Solver): SchemaNode {
  const path = new Set([root]);
  for (const { $ref = [], allOf = [], required = [], properties, minItems, items } of path) {
    const needed = [
      ...$ref,
      ...allOf,
      ...required.map((key) => properties?.get(key)),
      minItems ? items : undefined,
    ];
    const empty = needed.find((node) => node !== undefined && !hasValue(Term.of(node), solver));
    if (empty !== undefined) path.add(empty);
  }
  return [...path].at(-1) as SchemaNode;
}
