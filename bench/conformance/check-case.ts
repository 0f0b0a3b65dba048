import { createHash } from "node:crypto";
import type { Matcher } from "../../src/constrainer/matcher.ts";
import type { Vocabulary } from "../../src/constrainer/vocabulary.ts";
import {
  InvalidSchemaError,
  SchemaError,
  UnsatisfiableSchemaError,
  UnsupportedSchemaError,
} from "../../src/core/errors.ts";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import { readSchema } from "../../src/schema/read-schema.ts";
import { createValidator } from "../../src/schema/validator.ts";
import type { Case } from "./cases.ts";
import { bytesOf, replay, walk } from "./drive.ts";
import { stockAjv } from "./stock-ajv.ts";

/** What is under test. */
export interface Engine {
  readonly vocabulary: Vocabulary;
  tokenize(text: string): number[];
  compile(schema: JsonSchema): { start(vocabulary: Vocabulary): Matcher };
  /** By name. Each may refuse a schema, but only with a schema error. */
  readonly uses: Readonly<Record<string, (schema: JsonSchema) => unknown>>;
}

export type FindingKind =
  | "refused"
  | "valid rejected"
  | "invalid accepted"
  | "invalid accepted, as by Ajv"
  | "crashed"
  | "walk broken"
  | "walk invalid"
  | "walk that Ajv rejects"
  | "walk that Ajv cannot judge"
  | "walk unfinished";

export interface Finding {
  readonly id: string;
  readonly kind: FindingKind;
  readonly detail: string;
  /** For a refusal. */
  readonly keyword?: string;
}

export interface CaseResult {
  /** Every label was matched, and no use crashed. Walks do not count here. */
  readonly passed: boolean;
  readonly walks: number;
  readonly findings: readonly Finding[];
}

export function checkCase(item: Case, engine: Engine, walks: number): CaseResult {
  const result = checkMasks(item, engine, walks);
  const crashes = checkUses(item, engine);
  return {
    ...result,
    passed: result.passed && crashes.length === 0,
    findings: [...result.findings, ...crashes],
  };
}

function checkUses({ id, schema }: Case, { uses }: Engine): Finding[] {
  return Object.entries(uses).flatMap(([name, use]): Finding[] => {
    try {
      use(schema);
      return [];
    } catch (error) {
      return error instanceof SchemaError ? [] : [{ id, kind: "crashed", detail: `as ${name}: ${error}` }];
    }
  });
}

function checkMasks(item: Case, engine: Engine, walks: number): CaseResult {
  const { id, schema, tests } = item;
  let start: () => Matcher;
  try {
    const constraint = engine.compile(schema);
    start = () => constraint.start(engine.vocabulary);
    start();
  } catch (error) {
    const passed = error instanceof UnsatisfiableSchemaError && !tests.some(({ valid }) => valid);
    return { passed, walks: 0, findings: passed ? [] : [{ id, ...classify(error), detail: String(error) }] };
  }
  const ofLabels = checkLabels(item, engine, start);
  return {
    passed: ofLabels.length === 0,
    walks,
    findings: [...ofLabels, ...checkWalks(item, engine, start, walks)],
  };
}

function classify(error: unknown): Pick<Finding, "kind" | "keyword"> {
  if (error instanceof UnsupportedSchemaError) return { kind: "refused", keyword: error.keyword };
  if (error instanceof InvalidSchemaError) return { kind: "refused", keyword: "(malformed)" };
  return { kind: error instanceof UnsatisfiableSchemaError ? "valid rejected" : "crashed" };
}

function checkLabels({ id, schema, tests }: Case, engine: Engine, start: () => Matcher): Finding[] {
  const { vocabulary } = engine;
  const askAjv = stockAjv(schema);
  return tests.flatMap(({ valid, text }, index): Finding[] => {
    try {
      const tokens = engine.tokenize(text);
      const { accepted, taken } = replay(start(), vocabulary, tokens);
      if (accepted === valid) return [];
      if (accepted) {
        const kind = askAjv(text).valid ? "invalid accepted, as by Ajv" : "invalid accepted";
        return [{ id, kind, detail: `test ${index}: ${createValidator(readSchema(schema))(text) ?? text}` }];
      }
      const before = bytesOf(vocabulary, tokens.slice(0, taken)).toString().slice(-80);
      const after = bytesOf(vocabulary, tokens.slice(taken)).toString().slice(0, 40);
      return [{ id, kind: "valid rejected", detail: `test ${index}: ${before}⟪here⟫${after}` }];
    } catch (error) {
      return [{ id, kind: "crashed", detail: `test ${index}: ${error}` }];
    }
  });
}

function checkWalks(
  { id, schema }: Case,
  { vocabulary }: Engine,
  start: () => Matcher,
  walks: number,
): Finding[] {
  const validate = createValidator(readSchema(schema));
  const askAjv = stockAjv(schema);
  return Array.from({ length: walks }, (_, index): Finding[] => {
    const found = (kind: FindingKind, what: string): Finding[] => [
      { id, kind, detail: `walk ${index}: ${what}` },
    ];
    const tokens: number[] = [];
    try {
      const text = walk(start(), vocabulary, seededRandom(`${id}/${index}`), tokens);
      if (text === undefined) return found("walk unfinished", "its ending is too long");
      const problem = validate(text);
      if (problem !== undefined) return found("walk invalid", `${problem}, in ${text}`);
      const { valid, reason } = askAjv(text);
      if (valid === undefined) return found("walk that Ajv cannot judge", reason);
      return valid ? [] : found("walk that Ajv rejects", `${reason}, in ${text}`);
    } catch (error) {
      return found("walk broken", `${error}, after ${bytesOf(vocabulary, tokens)}`);
    }
  }).flat();
}

/** Seeded by the case, so that `--only` repeats a walk of the full run. */
function seededRandom(seed: string): () => number {
  let draws = 0;
  return () => createHash("sha1").update(`${seed}/${draws++}`).digest().readUInt32BE() / 2 ** 32;
}
