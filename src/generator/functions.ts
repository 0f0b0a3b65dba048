import { InvalidArgumentError } from "../core/errors.ts";
import { nearestName } from "../core/nearest-name.ts";
import type { FunctionDescription } from "../prompters/prompter.ts";
import type { Infer } from "../schema/infer.ts";
import type { Schema } from "../schema/standard-schema.ts";
import { type ReadSchema, read } from "./checked-schema.ts";
import { DuplicateFunctionError } from "./errors.ts";
import type { Call } from "./results.ts";

export interface BareFunction {
  readonly name: string;
  readonly description?: string | undefined;
  /** JSON Schema or a Standard Schema, for an object. Default: no parameters. */
  readonly parameters?: Schema | undefined;
}

/** `type` is any string, because that is what TypeScript infers in a list that is not `as const`. */
export type FunctionDefinition = BareFunction | { readonly type?: string; readonly function: BareFunction };

type Bare<F> = F extends { readonly function: infer Inner } ? Inner : F;

type ArgumentsOf<F> = F extends { readonly parameters: infer S }
  ? unknown extends Infer<S>
    ? Record<string, unknown>
    : Infer<S>
  : "parameters" extends keyof F
    ? Record<string, unknown>
    : Record<string, never>;

type CallTo<F> = F extends { readonly name: infer Name extends string } ? Call<Name, ArgumentsOf<F>> : never;

export type NameOf<Functions extends readonly FunctionDefinition[]> = CallOf<Functions>["name"];

/** A call of any of the functions, as a union that `name` discriminates. */
export type CallOf<Functions extends readonly FunctionDefinition[]> = CallTo<Bare<Functions[number]>>;

/** The members of a union of calls that may have this name. */
export type CallNamed<AnyCall, Name> = AnyCall extends { name: infer Own }
  ? Name extends Own
    ? AnyCall
    : never
  : never;

export interface ReadFunction {
  readonly name: string;
  readonly description: string | undefined;
  readonly parameters: ReadSchema;
}

export const NO_PARAMETERS = { type: "object", properties: {} };

/** Formats write a name between quotes as it is, so it cannot hold what JSON would escape. */
const NAME = /^[^"\\\p{Control}\p{Surrogate}]+$/u;

/** Checks a caller's functions. It needs no model, so a mistake shows before one is downloaded. */
export function readFunctions(definitions: readonly FunctionDefinition[]): ReadFunction[] {
  if (!Array.isArray(definitions)) throw new InvalidArgumentError("The functions must be an array.");
  const functions = Array.from(definitions, readFunction);
  const names = new Set<string>();
  for (const { name } of functions) {
    if (names.has(name)) throw new DuplicateFunctionError(name, [...new Set(functions.map((f) => f.name))]);
    names.add(name);
  }
  return functions;
}

export function describeFunction({ name, description, parameters }: ReadFunction): FunctionDescription {
  return { name, description, parameters: parameters.shown };
}

/** A typo, or another API's name for the schema. Ignoring it would quietly give calls with no arguments. */
function misnamedSchema(definition: object): string | undefined {
  for (const key in definition) {
    if (
      key !== "parameters" &&
      nearestName(key, ["parameters", "params", "input_schema", "schema", "arguments"])
    )
      return key;
  }
  return undefined;
}

function readFunction(definition: FunctionDefinition, index: number): ReadFunction {
  const isWrapped = typeof definition === "object" && definition !== null && "function" in definition;
  const bare: Partial<BareFunction> = (isWrapped ? definition.function : definition) ?? {};
  const { name, description, parameters } = bare;
  if (typeof name !== "string" || !NAME.test(name)) {
    throw new InvalidArgumentError(
      `The function at index ${index} needs a name: a non-empty string with no quote, backslash or control character.`,
    );
  }
  if (typeof (description ?? "") !== "string") {
    throw new InvalidArgumentError(`The description of function ${JSON.stringify(name)} must be a string.`);
  }
  const misnamed = parameters === undefined && misnamedSchema(bare);
  if (misnamed) {
    throw new InvalidArgumentError(
      `Function ${JSON.stringify(name)} has "${misnamed}": name it "parameters".`,
    );
  }
  return { name, description: description ?? undefined, parameters: read(parameters ?? NO_PARAMETERS, name) };
}
