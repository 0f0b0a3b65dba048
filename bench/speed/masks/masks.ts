import { join } from "node:path";
import { JsonSchemaConstraint } from "../../../src/constrainer/json-schema-constraint.ts";
import type { Matcher } from "../../../src/constrainer/matcher.ts";
import type { Vocabulary } from "../../../src/constrainer/vocabulary.ts";
import { stringifyExactJson } from "../../../src/core/exact-json.ts";
import type { JsonSchema, JsonValue } from "../../../src/core/json-schema.ts";
import { loadTokenizer } from "../../../test/support/vocabularies.ts";
import { readCases } from "../../conformance/cases.ts";
import { type Benchmark, type Comparison, mean, percentile } from "../measurement.ts";
import { type CaseTimes, type MaskCase, type MaskEngine, timeCase } from "./engine.ts";
import { NATIVE_VERSION, timeNative } from "./llguidance-native.ts";

const SCHEMAS = 1000;

type Times = readonly (CaseTimes | null)[];

export const measureMasks: Benchmark = async ({ data, scale }) => {
  const { vocabulary, tokenize } = loadTokenizer("llama3");
  const cases = readCases(join(data, "maskbench.jsonl.gz"), Math.ceil(SCHEMAS * scale)).map(
    ({ schema, tests }): MaskCase => ({
      schema: JSON.parse(stringifyExactJson(schema as JsonValue)),
      instances: tests.filter(({ valid }) => valid).map(({ text }) => tokenize(text)),
    }),
  );
  const engine = surecall(vocabulary);
  const { comparisons, basis } = compare(
    `llguidance ${NATIVE_VERSION}, native`,
    cases.map((each) => timeCase(engine, each)),
    timeNative(cases, vocabulary.endTokens[0]),
  );
  return {
    comparisons,
    readings: [],
    notes: [
      `Masks: ${cases.length} MaskBench schemas, evenly spread. The two engines are compared on what both accept: ${basis}.`,
    ],
  };
};

function surecall(vocabulary: Vocabulary): MaskEngine {
  let constraint: JsonSchemaConstraint;
  let matcher: Matcher;
  return {
    compile(schema) {
      constraint = new JsonSchemaConstraint(schema as JsonSchema);
      constraint.start(vocabulary).mask();
    },
    restart() {
      matcher = constraint.start(vocabulary);
    },
    step: (token) => (matcher.mask()[token >>> 5] & (1 << (token & 31))) !== 0 && matcher.accept(token),
  };
}

function compare(peer: string, ours: Times, theirs: Times): { comparisons: Comparison[]; basis: string } {
  const shared = (own: Times, other: Times): { first: number[]; masks: number[] } => ({
    first: own.flatMap((times, index) => (times && other[index] ? times.firstMask : [])),
    masks: own.flatMap((times, index) =>
      (times?.instances ?? []).flatMap((steps, which) =>
        steps && other[index]?.instances[which] ? steps : [],
      ),
    ),
  });
  const sides = [shared(ours, theirs), shared(theirs, ours)];
  const rows: [string, string, (side: (typeof sides)[0]) => number][] = [
    ["Mask and accept, mean", "µs", ({ masks }) => 1000 * mean(masks)],
    ["Mask and accept, p99", "µs", ({ masks }) => 1000 * percentile(masks, 0.99)],
    ["Schema to first mask, median", "ms", ({ first }) => percentile(first, 0.5)],
  ];
  return {
    comparisons: rows.map(([work, unit, figure]) => ({
      work,
      peer,
      unit,
      ours: figure(sides[0]),
      theirs: figure(sides[1]),
    })),
    basis: `${sides[0].first.length} schemas and ${sides[0].masks.length} tokens`,
  };
}
