import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { asFunction } from "../../src/batch/bare-schema.ts";
import { type BatchSettings, runBatch } from "../../src/batch/job/run-batch.ts";
import type { BatchBackend } from "../../src/batch/job/task.ts";
import { resultOf } from "../../src/batch/results.ts";
import { stringifyExactJson } from "../../src/core/exact-json.ts";
import type { JsonSchema } from "../../src/core/json-schema.ts";
import { temporaryFolder } from "../support/temporary-folder.ts";

const LABEL = { type: "object", properties: { label: { type: "string" } } };

interface Setup extends Partial<Omit<BatchSettings, "schema">> {
  readonly schema?: JsonSchema;
  readonly answer?: (request: string) => { value: object; confidence?: number; isCut?: boolean };
}

/** A job on one file, with a stand-in for the model. `input` and `out` are names in a temporary folder. */
export function sheetJob(content: string | Uint8Array, setup: Setup = {}) {
  const { input: name = "in.csv", schema: json = LABEL, answer, ...settings } = setup;
  const folder = temporaryFolder({ [name]: content });
  const [input, out] = [join(folder, name), join(folder, setup.out ?? "out.csv")];
  const schema = asFunction(json);
  const requests: string[] = [];
  const notes: string[] = [];

  function callFor(request: string) {
    requests.push(request);
    const { value, confidence = 1, isCut } = answer?.(request) ?? { value: { label: "ok" } };
    return {
      name: "answer",
      arguments: {},
      argumentsJson: stringifyExactJson(value),
      confidence: { name: 1, arguments: { first: 1, second: confidence } },
      quotes: [],
      finishReason: isCut ? "length" : "stop",
    } as const;
  }
  const backend: BatchBackend = (use) =>
    use(async function* (rows) {
      for await (const row of rows)
        yield resultOf(row, "fault" in row ? row : { call: callFor(String(row.input)) });
    });

  const task = { functions: [schema.definition], options: {} };
  const job = { task, schema, model: undefined, prompt: "{subject}: {body}", ...settings, input, out };
  const run = (changes: Partial<BatchSettings> = {}, own = backend) => {
    requests.length = 0;
    return runBatch({ ...job, note: (text) => notes.push(text), ...changes }, own);
  };
  const text = () => readFileSync(out, "utf8");
  const rows = (delimiter = ","): string[][] => parse(text(), { bom: true, delimiter });
  return { input, out, task, backend, run, requests, notes, text, rows };
}
