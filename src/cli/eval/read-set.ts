import { readFile } from "node:fs/promises";
import { gunzipSync } from "node:zlib";
import { parseExactJson } from "../../core/exact-json.ts";
import { readSchema } from "../../schema/read-schema.ts";
import { createValidator } from "../../schema/validator.ts";
import { EvalSetError } from "./errors.ts";
import type { EvalCase } from "./eval-case.ts";

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

const STRING = { type: "string" };
const MESSAGE = {
  type: "object",
  required: ["role"],
  properties: { role: { enum: ["system", "developer", "user", "assistant", "tool"] } },
};
const FUNCTION = {
  type: "object",
  required: ["name"],
  properties: { name: STRING, description: STRING, parameters: { type: "object" } },
};
const EXPECTED_CALL = {
  type: "object",
  minProperties: 1,
  maxProperties: 1,
  additionalProperties: { type: "object", additionalProperties: { type: "array" } },
};
const checkCase = createValidator(
  readSchema({
    type: "object",
    required: ["messages", "functions", "answers"],
    properties: {
      id: STRING,
      category: STRING,
      messages: { type: "array", minItems: 1, items: MESSAGE },
      functions: { type: "array", items: FUNCTION },
      answers: { type: "array", items: EXPECTED_CALL },
    },
  }),
);

/** Reads a JSON Lines file of cases, plain or gzipped. */
export async function readEvalSet(path: string): Promise<EvalCase[]> {
  const lines = (await readText(path)).split("\n");
  const cases = lines.flatMap((line, index) => {
    if (line.trim() === "") return [];
    try {
      return parseCase(line, `line ${index + 1}`);
    } catch (cause) {
      throw new EvalSetError(`${path}, line ${index + 1}: ${(cause as Error).message}`, { cause });
    }
  });
  if (cases.length === 0) throw new EvalSetError(`${path} holds no cases.`);
  return cases;
}

async function readText(path: string): Promise<string> {
  try {
    const bytes = await readFile(path);
    const plain = bytes.subarray(0, 2).equals(GZIP_MAGIC) ? gunzipSync(bytes) : bytes;
    return new TextDecoder("utf-8", { fatal: true }).decode(plain);
  } catch (cause) {
    throw new EvalSetError(`Cannot read ${path}: ${(cause as Error).message}`, { cause });
  }
}

function parseCase(line: string, defaultId: string): EvalCase {
  const problem = checkCase(line);
  if (problem) throw new EvalSetError(problem);
  const {
    id = defaultId,
    category = "uncategorized",
    messages,
    functions,
    answers,
  } = parseExactJson(line) as unknown as EvalCase;
  const names = functions.map(({ name }) => name);
  const unknown = answers.flatMap(Object.keys).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new EvalSetError(`an answer calls "${unknown}", but the functions are: ${names.join(", ")}`);
  }
  const described = functions.map(
    ({ name, description, parameters = { type: "object", properties: {} } }) => {
      // A malformed schema is the set's fault, and must not be counted against the model.
      readSchema(parameters, { functionName: name });
      return { name, description, parameters };
    },
  );
  return { id, category, messages, functions: described, answers };
}
