import { asFunction, type BareSchema, readSchemaFile, WRAPPED_AT } from "../batch/bare-schema.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { logWarning } from "../core/terminal.ts";
import type { FunctionDefinition } from "../generator/functions.ts";
import { schemaWarnings } from "../generator/schema-warnings.ts";
import { readFunctionsFile } from "../node/functions-file.ts";

/** Reads a file of functions, and warns on stderr of the likely mistakes in it. */
export async function readFunctionsAndWarn(path: string): Promise<FunctionDefinition[]> {
  const functions = await readFunctionsFile(path);
  for (const { functionName, pointer, message } of schemaWarnings(functions)) {
    logWarning(`In function ${JSON.stringify(functionName)} at #${pointer}: ${message}`);
  }
  return functions;
}

/** The same for a file with a bare schema. */
export async function readSchemaAndWarn(path: string): Promise<BareSchema> {
  const json = await readSchemaFile(path);
  warnOfSchema(json, path);
  return asFunction(json);
}

export function warnOfSchema(json: JsonSchema, path: string): void {
  const schema = asFunction(json);
  for (const { pointer, message } of schemaWarnings([schema.definition])) {
    logWarning(`In ${path} at #${schema.isWrapped ? pointer.slice(WRAPPED_AT.length) : pointer}: ${message}`);
  }
}
