// What `surecall train` writes: a folder with a model's GGUF, perhaps an adapter for it, and a file that describes them.

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseExactJson } from "../../core/exact-json.ts";
import { isJsonObject, type JsonSchema, type JsonValue } from "../../core/json-schema.ts";
import { NAME, ofType, type Rule, type Rules } from "../../core/option-rules.ts";
import { ModelLoadError } from "../errors.ts";
import { partsOfGguf } from "../local/gguf-files.ts";
import { readRecord } from "../local/store-files.ts";
import type { Training } from "../model.ts";

export const TRAINED_FILE = "surecall.json";
export const TRAINED_FORMAT = 1;

/** The content of `TRAINED_FILE`. */
export interface TrainedModel extends Omit<Training, "hasSchema"> {
  readonly format: typeof TRAINED_FORMAT;
  /** The name of the GGUF file in the folder, or of its first part. */
  readonly weights: string;
  /** The name of the adapter's GGUF file in the folder. There is none if it is merged into the weights. */
  readonly adapter?: string | undefined;
  /** The PyTorch weights that it was trained on. */
  readonly base: string;
  /** With a schema, `functions` holds the one function that stands for it. */
  readonly schema?: JsonSchema | undefined;
  readonly system?: string | undefined;
  /** The template that made a request of each row of a table. */
  readonly prompt?: string | undefined;
  readonly report?: JsonValue | undefined;
}

const FILE_NAME: Rule = [
  "the name of a file in the folder",
  (value) => typeof value === "string" && !/^\.{0,2}$|[/\\]/.test(value),
];

const optional = ([expected, holds]: Rule): Rule => [
  expected,
  (value) => value === undefined || holds(value),
];

const FIELD_RULES: Rules<Omit<TrainedModel, "report">> = {
  format: [`${TRAINED_FORMAT}`, (value) => value === TRAINED_FORMAT],
  weights: FILE_NAME,
  adapter: optional(FILE_NAME),
  base: NAME,
  functions: [
    "a list of { name, description, parameters }",
    (value) => Array.isArray(value) && value.every(isFunction),
  ],
  calibration: optional([
    "{ slope, intercept }",
    (value) => isJsonObject(value) && [value.slope, value.intercept].every(Number.isFinite),
  ]),
  schema: optional(["a JSON Schema", (value) => typeof value === "boolean" || isJsonObject(value)]),
  stopsAtResults: optional(ofType("boolean")),
  system: optional(ofType("string")),
  prompt: optional(ofType("string")),
};

export function isTrainedFolder(source: string): boolean {
  return isFile(join(source, TRAINED_FILE));
}

/** Undefined if the source is no trained folder. Throws if it is one that cannot be used. */
export async function readTrainedFolder(source: string): Promise<TrainedModel | undefined> {
  if (!isTrainedFolder(source)) return undefined;
  const trained = await readRecord(join(source, TRAINED_FILE), parseTrainedFile);
  const missing = trained && weightFiles(trained).find((name) => !isFile(join(source, name)));
  if (missing) throw new ModelLoadError(`${source} lacks its file ${missing}. Copy the whole folder again.`);
  return trained;
}

/** The names of the GGUF files in the folder. */
export function weightFiles({ weights, adapter }: TrainedModel): string[] {
  return [...partsOfGguf(weights), ...(adapter ? [adapter] : [])];
}

function parseTrainedFile(text: string): TrainedModel {
  const json = parseExactJson(text);
  if (!isJsonObject(json)) throw new Error("it holds no JSON object.");
  if (typeof json.format === "number" && json.format > TRAINED_FORMAT) {
    throw new Error(
      `it has format ${json.format}, and this version reads up to ${TRAINED_FORMAT}. Update surecall.`,
    );
  }
  for (const [name, [expected, holds]] of Object.entries(FIELD_RULES)) {
    if (!holds(json[name])) throw new Error(`"${name}" must be ${expected}.`);
  }
  return json as unknown as TrainedModel;
}

function isFunction(value: unknown): boolean {
  return (
    isJsonObject(value) &&
    typeof value.name === "string" &&
    typeof (value.description ?? "") === "string" &&
    isJsonObject(value.parameters)
  );
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}
