// Functions that somebody else wrote, such as a client or an MCP server. One odd function never blocks the rest.

import { LRUCache } from "lru-cache";
import { InvalidArgumentError, SchemaError } from "../core/errors.ts";
import { parseExactJson, stringifyExactJson } from "../core/exact-json.ts";
import type { JsonSchemaObject } from "../core/json-schema.ts";
import { isJsonObject } from "../core/json-schema.ts";
import { CheckedSchema } from "../generator/checked-schema.ts";
import { type BareFunction, readFunctions } from "../generator/functions.ts";
import { contentOf } from "../generator/schema-cache.ts";
import { ALL_KEYWORDS } from "../schema/mend/keywords.ts";
import { mendSchema } from "../schema/mend/mend-schema.ts";
import { readType } from "../schema/mend/type-names.ts";

/** A function as it was listed. Nothing about it has been checked. */
export interface ForeignFunction {
  readonly name: unknown;
  readonly description?: unknown;
  readonly parameters?: unknown;
}

export type Mended<Listed> = Omit<Listed, keyof ForeignFunction> & BareFunction;

export type Warn = (message: string) => void;

interface MendedSchema {
  schema: JsonSchemaObject;
  readonly changes: string[];
}

/** Kept as JSON text, so that each caller gets a copy of its own. */
const mendedSchemas = new LRUCache<string, string>({
  maxSize: 2_000_000,
  sizeCalculation: (text, key) => text.length + key.length,
});

/** Mends each schema, and leaves out a function that has no name or the name of an earlier one. */
export function mendFunctions<Listed extends ForeignFunction>(
  listed: readonly Listed[],
  warn: Warn,
): Mended<Listed>[] {
  const names = new Set<string>();
  return listed.flatMap((each) => mendFunction(each, names, warn));
}

/** One function of `mendFunctions`. It adds the name to those `taken`. */
export function mendFunction<Listed extends ForeignFunction>(
  listed: Listed,
  taken: Set<string>,
  warn: Warn,
): Mended<Listed>[] {
  const { name, description } = listed;
  if (typeof name !== "string") return leaveOut(name, "it has no name.", warn);
  if (taken.has(name)) return leaveOut(name, "an earlier tool has the same name, and is offered.", warn);
  const warnOfTool: Warn = (change) => warn(`Tool ${label(name)}: ${change}.`);
  const schema = readParameters(listed.parameters, warnOfTool);
  if (schema !== undefined && !isJsonObject(schema))
    return leaveOut(name, "its parameters are no schema.", warn);
  if (typeof (description ?? "") !== "string") warnOfTool("its description is no string, and is left out");
  taken.add(name);
  return [
    {
      ...listed,
      name,
      description: typeof description === "string" ? description : undefined,
      parameters: schema && mendForeignSchema(schema, true, warnOfTool),
    },
  ];
}

/** `mendSchema`, with each change as a warning. A client sends the same schemas every time, so it is cached. */
export function mendForeignSchema(schema: JsonSchemaObject, loosen: boolean, warn: Warn): JsonSchemaObject {
  const content = contentOf(schema);
  const known = content && mendedSchemas.get(loosen + content);
  const result: MendedSchema = known ? JSON.parse(known) : { schema, changes: [] };
  if (!known) {
    const onChange = (pointer: string, change: string): void =>
      void result.changes.push(`#${pointer} ${change}`);
    result.schema = mendSchema(schema, { loosen, onChange });
    const text = content && contentOf(result);
    if (text) mendedSchemas.set(loosen + content, text);
  }
  for (const change of result.changes) warn(change);
  return result.schema;
}

/** Leaves out the functions that a generator would refuse. It compiles each, as a generator does. */
export function usableFunctions<Function extends BareFunction>(
  functions: readonly Function[],
  warn: Warn,
): Function[] {
  return functions.flatMap((each) => {
    try {
      new CheckedSchema(readFunctions([each])[0].parameters, { keyOrder: "any", whitespace: "spaced" });
      return each;
    } catch (error) {
      return leaveOutRefused(each.name, error, warn);
    }
  });
}

/** Warns that compiling refused a function. Any other error is thrown again. */
export function leaveOutRefused(name: string, error: unknown, warn: Warn): [] {
  if (error instanceof SchemaError) return leaveOut(name, `at #${error.pointer}, ${error.reason}.`, warn);
  if (error instanceof InvalidArgumentError) return leaveOut(name, "a call cannot hold its name.", warn);
  throw error;
}

/**
 * Builds something from the functions, and if they are refused, from the usable ones. Nearly always all are
 * usable, and then none is compiled twice.
 */
export function withUsableFunctions<Function extends BareFunction, Result>(
  functions: readonly Function[],
  warn: Warn,
  build: (usable: readonly Function[]) => Result,
): Result {
  try {
    return build(functions);
  } catch (error) {
    if (!(error instanceof SchemaError || error instanceof InvalidArgumentError)) throw error;
    const usable = usableFunctions(functions, warn);
    if (usable.length === functions.length) throw error;
    return build(usable);
  }
}

/** A tool's description with its example inputs, for which chat templates have no place. */
export function withExamples(
  description: string | undefined,
  inputs: readonly unknown[],
): string | undefined {
  const examples = inputs.map((input) => `Example: ${stringifyExactJson(input)}`);
  return [description, ...examples].filter(Boolean).join("\n") || undefined;
}

/** An agent cannot take an image out of a tool's result, so refusing it would end the conversation. */
export function placeholderFor(partType: string, warn: Warn): string {
  warn(`A tool's result of the type "${partType}" is only named to the model.`);
  return `[${partType}]`;
}

export function leaveOut(name: unknown, reason: string, warn: Warn): [] {
  warn(`${typeof name === "string" ? `Tool ${label(name)}` : "A tool"} is not offered: ${reason}`);
  return [];
}

function label(name: string): string {
  return JSON.stringify(name.slice(0, 100));
}

function readParameters(given: unknown, warn: Warn): unknown {
  if (given === null || given === true || given === "") return undefined;
  if (meansNone(given)) {
    warn("its parameters are read as none");
    return undefined;
  }
  if (typeof given === "string") {
    try {
      const parsed = parseExactJson(given);
      warn("its parameters are read from their JSON text");
      return parsed;
    } catch {
      return given;
    }
  }
  if (!isJsonObject(given) || !isPropertyMap(given)) return given;
  warn("its parameters are read as the properties of an object");
  return { type: "object", properties: given };
}

/** An empty list is PHP's empty object, and the type null is Rust's `()` and Python's `None`. */
function meansNone(given: unknown): boolean {
  if (Array.isArray(given)) return given.length === 0;
  return isJsonObject(given) ? readType(given.type)?.type === "null" : readType(given)?.type === "object";
}

/** `{ city: { type: "string" } }`, with the object around it forgotten. */
function isPropertyMap(schema: JsonSchemaObject): boolean {
  const members = Object.entries(schema);
  const isProperty = ([key, value]: [string, unknown]): boolean =>
    !ALL_KEYWORDS.has(key) && isJsonObject(value) && typeof value.type === "string";
  return members.length > 0 && members.every(isProperty);
}
