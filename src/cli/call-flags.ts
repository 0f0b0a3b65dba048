import { type Command, Option } from "commander";
import type { BareSchema } from "../batch/bare-schema.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { checkOptions } from "../core/option-rules.ts";
import { NoFunctionsError, UnknownFunctionError } from "../generator/errors.ts";
import { type FunctionDefinition, readFunctions } from "../generator/functions.ts";
import { GENERATE_RULES, type GenerateOptions } from "../generator/options.ts";
import type { GeneratorSettings } from "../jobs/generator-settings.ts";
import { coerceOption } from "./coerce-flag.ts";
import { parseNumber } from "./number-flag.ts";
import { readFunctionsAndWarn, readSchemaAndWarn } from "./read-functions.ts";
import { localeOption, nowOption } from "./reading-flags.ts";

export interface CallFlags extends GenerateOptions, GeneratorSettings {
  readonly functions?: string;
  readonly schema?: string;
  readonly system?: string;
}

export interface CallSettings extends Pick<GeneratorSettings, "keyOrder"> {
  readonly functions: FunctionDefinition[];
  readonly options: GenerateOptions;
  /** Given if the one function stands for a bare schema. */
  readonly schema?: BareSchema;
}

/** The flags of the commands that make calls of the functions in a file, or fill in a schema. */
export function addCallFlags(command: Command): Command {
  return command
    .option("-f, --functions <file>", "a JSON list of { name, description, parameters }")
    .addOption(
      new Option("--schema <file>", "a JSON Schema for the answer, in place of functions").conflicts([
        "functions",
        "functionCall",
      ]),
    )
    .option("--function-call <name>", "the function to call (default: the model chooses)")
    .option("--system <text>", "a system message")
    .optionsGroup("Decoding:")
    .addOption(coerceOption())
    .addOption(nowOption())
    .addOption(localeOption())
    .option("--max-tokens <count>", "the most tokens in the call (default: the context)", parseNumber)
    .option("--max-length <count>", "the most characters in the arguments", parseNumber)
    .option("--temperature <number>", "above 0, tokens are sampled (default: 0)", parseNumber)
    .option("--top-k <count>", "sample among this many allowed tokens (default: 40)", parseNumber)
    .option("--top-p <number>", "sample within this much probability (default: 1)", parseNumber)
    .option("--seed <integer>", "makes sampling repeatable", parseNumber);
}

/** Checks all that can be checked without the model, since loading it may mean a download. */
export async function readCallFlags(flags: CallFlags): Promise<CallSettings> {
  const { functionCall, maxTokens, maxLength, temperature, topK, topP, seed, coerce, now, locale, keyOrder } =
    flags;
  const options = { functionCall, maxTokens, maxLength, temperature, topK, topP, seed, coerce, now, locale };
  checkOptions(options, GENERATE_RULES);
  if (flags.schema !== undefined) {
    const schema = await readSchemaAndWarn(flags.schema);
    const { definition } = schema;
    // As any structured answer does, it keeps its schema's order, so that a `reasoning` field can come first.
    return {
      functions: [definition],
      options: { ...options, functionCall: definition.name },
      schema,
      keyOrder: keyOrder ?? "schema",
    };
  }
  if (flags.functions === undefined) throw new InvalidArgumentError("Give --functions or --schema.");
  const functions = await readFunctionsAndWarn(flags.functions);
  const names = readFunctions(functions).map(({ name }) => name);
  if (names.length === 0) throw new NoFunctionsError();
  if (functionCall !== undefined && !names.includes(functionCall)) {
    throw new UnknownFunctionError(functionCall, names);
  }
  return { functions, options, keyOrder };
}
