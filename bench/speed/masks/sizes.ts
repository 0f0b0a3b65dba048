import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { JsonSchemaConstraint } from "../../../src/constrainer/json-schema-constraint.ts";
import { Vocabulary } from "../../../src/constrainer/vocabulary.ts";
import { LARGE_SCHEMAS } from "../../../test/support/extreme-schemas.ts";
import { loadTokenizer } from "../../../test/support/vocabularies.ts";
import type { Benchmark, Reading } from "../measurement.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc") as () => void;

function liveMegabytes(): number {
  // Buffers are released only by the collection after the one that found them dead.
  collectGarbage();
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

/** The time that `build` takes, and the memory that its result holds on to. */
function cost<Result>(build: () => Result): { result: Result; milliseconds: number; megabytes: number } {
  const before = liveMegabytes();
  const start = performance.now();
  const result = build();
  const milliseconds = performance.now() - start;
  return { result, milliseconds, megabytes: liveMegabytes() - before };
}

export const measureSizes: Benchmark = async () => {
  const qwen = loadTokenizer("qwen3").vocabulary;
  const tokenBytes = Array.from({ length: qwen.size }, (_, token) => qwen.bytes(token));
  const prepared = cost(() => new Vocabulary(tokenBytes, { endTokens: qwen.endTokens }));

  const schemas = Object.entries(LARGE_SCHEMAS).map(([name, build]) => {
    const schema = build();
    const { milliseconds, megabytes } = cost(() => {
      const matcher = new JsonSchemaConstraint(schema).start(prepared.result);
      matcher.mask();
      return matcher;
    });
    return { name, milliseconds, megabytes };
  });
  const worst = (figure: "milliseconds" | "megabytes", unit: string): Reading => {
    const most = schemas.reduce((left, right) => (right[figure] > left[figure] ? right : left));
    return {
      work: `First mask, the worst of ${schemas.length} outsize schemas (${most.name})`,
      value: most[figure],
      unit,
    };
  };

  const work = `Preparing a vocabulary of ${tokenBytes.length.toLocaleString("en-US")} tokens`;
  return {
    comparisons: [],
    readings: [
      { work, value: prepared.milliseconds, unit: "ms" },
      { work, value: prepared.megabytes, unit: "MB" },
      worst("milliseconds", "ms"),
      worst("megabytes", "MB"),
    ],
    notes: [
      "Sizes: memory is what stays alive after a collection. The outsize schemas are in `test/support/extreme-schemas.ts`.",
    ],
  };
};
