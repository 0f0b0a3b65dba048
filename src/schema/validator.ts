import { Ajv, type SchemaValidateFunction, type ValidateFunction } from "ajv";
import { PatternLimitError } from "../patterns/errors.ts";
import { matchesPattern } from "../patterns/match.ts";
import { requireEval } from "./require-eval.ts";
import type { SchemaNode } from "./schema-node.ts";
import { parentsOf } from "./subschemas.ts";
import { type NodeKeyword, toAjvSchema } from "./validation/ajv-schema.ts";
import { checkExactKeywords } from "./validation/exact-keywords.ts";
import { explain, inWords } from "./validation/explain.ts";
import { Instance, type Problem, type Slot } from "./validation/instance.ts";
import { isMarked, type MarkedString, markedStrings } from "./validation/marked-strings.ts";
import { checkUnevaluated } from "./validation/unevaluated.ts";
import { checkParts } from "./validation/wide-keywords.ts";

/**
 * The final check of a result, by Ajv. The function returns undefined for a valid JSON text, and
 * otherwise what is wrong and where. Nothing is compiled until a text needs it.
 */
export function createProblemFinder(root: SchemaNode): (jsonText: string) => Problem | undefined {
  requireEval();
  let compiler: Compiler | undefined;
  const unreadable = (message: string): Problem => ({ path: "", message });
  return (jsonText) => {
    let instance: Instance;
    try {
      instance = new Instance(jsonText);
    } catch (error) {
      if (error instanceof SyntaxError) return unreadable(`the text is not JSON: ${error.message}`);
      throw error;
    }
    if (instance.overflow) return unreadable(`the number ${instance.overflow.slice(0, 40)} is too large`);
    compiler ??= new Compiler();
    try {
      const problem = new Run(compiler, instance).check(root, instance.root);
      return problem?.path === "" ? { ...problem, message: `the value ${problem.message}` } : problem;
    } catch (error) {
      // Caught here and not at the keyword, where a `not` above it would turn the failure into a pass.
      if (error instanceof PatternLimitError)
        return unreadable(`the value could not be checked: ${error.message}`);
      if (error instanceof RangeError) return unreadable("the value is nested too deeply to be checked");
      throw error;
    }
  };
}

/** The same check, with the problem in words. */
export function createValidator(root: SchemaNode): (jsonText: string) => string | undefined {
  const findProblem = createProblemFinder(root);
  return (jsonText) => {
    const problem = findProblem(jsonText);
    return problem && inWords(problem);
  };
}

/** The function lists the strings marked `x-quote` in a valid JSON text. There is none where nothing is marked. */
export function createQuoteFinder(root: SchemaNode): ((jsonText: string) => MarkedString[]) | undefined {
  if (![...parentsOf(root).keys()].some(isMarked)) return undefined;
  let compiler: Compiler | undefined;
  return (jsonText) => {
    compiler ??= new Compiler();
    const instance = new Instance(jsonText);
    return markedStrings(root, instance.root, new Run(compiler, instance).check);
  };
}

type AjvContext = Parameters<ValidateFunction>[1];

/**
 * The validation of one text. Results are memoized by node and value, so shared subschemas are checked once.
 */
class Run {
  private readonly verdicts = new Map<SchemaNode, Map<unknown, Problem | undefined>>();

  constructor(
    private readonly compiler: Compiler,
    readonly instance: Instance,
  ) {}

  readonly check = (node: SchemaNode, slot: Slot): Problem | undefined => {
    const verdicts = this.verdicts.get(node) ?? new Map<unknown, Problem | undefined>();
    this.verdicts.set(node, verdicts);
    const identity = this.identityOf(slot);
    if (!verdicts.has(identity)) {
      const validate = this.compiler.compile(node);
      const context = { parentData: slot.holder, parentDataProperty: slot.key } as AjvContext;
      verdicts.set(
        identity,
        validate.call(this, slot.value, context) ? undefined : explain(validate.errors ?? []),
      );
    }
    return verdicts.get(identity);
  };

  private identityOf(slot: Slot): unknown {
    if (typeof slot.value === "number") return this.instance.literal(slot);
    return typeof slot.value === "string" ? `"${slot.value}` : slot.value;
  }
}

const KEYWORDS: Record<NodeKeyword, (node: SchemaNode, slot: Slot, run: Run) => Problem | undefined> = {
  subschema: (node, slot, run) => run.check(node, slot),
  unevaluated: (node, slot, run) => checkUnevaluated(node, slot, run.check),
  parts: (node, slot, run) => checkParts(node, slot, run.check),
  exact: (node, slot, run) => checkExactKeywords(node, slot, run.instance),
};

/** Stands in for RegExp, which can backtrack for ever. Ajv tells patterns apart by `toString`. */
const boundedRegExp = Object.assign(
  (source: string) => ({
    test: (text: string) => matchesPattern(source, text),
    toString: () => `/${source}/`,
  }),
  { code: "boundedRegExp" },
);

/**
 * An Ajv instance keeps all that it compiles, so each validator has its own, which is freed along with it.
 */
class Compiler {
  private readonly ajv = new Ajv({
    meta: false,
    validateSchema: false,
    strict: false,
    logger: false,
    ownProperties: true,
    passContext: true,
    // For minContains and maxContains.
    next: true,
    // Without this, the code nests a block for each property, and skips keywords after a short tuple.
    allErrors: true,
    // Always check `required` in a loop: Ajv's unrolled code skips a missing property whose name is empty.
    loopRequired: 0,
    code: { regExp: boundedRegExp, optimize: false },
  });
  private readonly nodes: SchemaNode[] = [];
  private readonly compiled = new Map<SchemaNode, ValidateFunction>();

  constructor() {
    const nodes = this.nodes;
    for (const [keyword, check] of Object.entries(KEYWORDS)) {
      const validate: SchemaValidateFunction = function (this: Run, index: number, value, _schema, context) {
        const slot = { value, holder: context?.parentData, key: context?.parentDataProperty };
        const problem = check(nodes[index], slot, this);
        if (problem) validate.errors = [{ keyword, message: problem.message, params: problem }];
        return problem === undefined;
      };
      // Last, so that a wrong type is reported before what follows from it.
      this.ajv.addKeyword({ keyword, validate, post: true });
    }
  }

  compile(node: SchemaNode): ValidateFunction {
    const register = (inner: SchemaNode): number => this.nodes.push(inner) - 1;
    const validate = this.compiled.get(node) ?? this.ajv.compile(toAjvSchema(node, register));
    this.compiled.set(node, validate);
    return validate;
  }
}
