import { SurecallError } from "../core/errors.ts";
import type { Usage } from "../engine/request-decoder.ts";
import type { Problem, Reply } from "./results.ts";

/**
 * A name is not that of any of the generator's functions.
 * @example
 * if (error instanceof UnknownFunctionError) console.error(error.functionName, error.known);
 */
export class UnknownFunctionError extends SurecallError {
  override name = "UnknownFunctionError";

  constructor(
    readonly functionName: string,
    readonly known: readonly string[],
  ) {
    super(`Unknown function ${JSON.stringify(functionName)}. Known functions: ${list(known)}.`);
  }
}

/**
 * Two functions have the same name.
 * @example
 * new Generator([{ name: "ring" }, { name: "ring" }], model); // throws DuplicateFunctionError
 */
export class DuplicateFunctionError extends SurecallError {
  override name = "DuplicateFunctionError";

  constructor(
    readonly functionName: string,
    readonly known: readonly string[],
  ) {
    super(`Two functions are named ${JSON.stringify(functionName)}. Known functions: ${list(known)}.`);
  }
}

/**
 * A call is required, but the generator has no functions.
 * @example
 * await new Generator([], model).generate("Hello"); // throws NoFunctionsError
 */
export class NoFunctionsError extends SurecallError {
  override name = "NoFunctionsError";

  constructor() {
    super("A call is required, but the list of functions is empty.");
  }
}

/**
 * Every attempt failed a check that no mask can enforce, such as a zod refinement.
 * @example
 * if (error instanceof ValidationError) console.error(error.problem, error.json);
 */
export class ValidationError extends SurecallError {
  override name = "ValidationError";

  constructor(
    /** The JSON text of the last attempt. */
    readonly json: string,
    readonly problem: string,
    readonly functionName: string | undefined,
    attempts: number,
  ) {
    const subject = functionName === undefined ? "answer" : `call of ${JSON.stringify(functionName)}`;
    super(`No valid ${subject} after ${attempts} ${attempts === 1 ? "attempt" : "attempts"}: ${problem}`);
  }
}

/**
 * The model meant a value that the schema forbids, so there is no result. Only the user can choose another value.
 * @example
 * try {
 *   await generator.generate("send 1200 euros to Ana");
 * } catch (error) {
 *   if (error instanceof ValueRejectedError) console.log(error.problems[0].meant); // 1200
 * }
 */
export class ValueRejectedError extends ValidationError {
  override name = "ValueRejectedError";

  constructor(
    readonly problems: readonly Problem[],
    /** The closest valid value. It is not what the model meant. */
    json: string,
    readonly usage: Usage,
    /** For a structured answer: the reply that `coerce` would have given, if that passes its checks. Quoted words with no valid value stay words. */
    readonly closest?: Reply,
  ) {
    super(json, problems.map(({ message }) => message).join(" "), problems[0].name, 1);
    this.message = this.problem;
  }
}

/**
 * The generator was disposed of before or during the call.
 * @example
 * await generator.dispose();
 * await generator.generate("Hello"); // throws GeneratorDisposedError
 */
export class GeneratorDisposedError extends SurecallError {
  override name = "GeneratorDisposedError";

  constructor() {
    super("The generator has been disposed of.");
  }
}

function list(names: readonly string[]): string {
  return names.map((name) => JSON.stringify(name)).join(", ") || "none";
}
