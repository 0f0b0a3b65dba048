import { type Command, Option } from "commander";
import { asFunction, type BareSchema } from "../batch/bare-schema.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { checkOptions } from "../core/option-rules.ts";
import { NoFunctionsError, UnknownFunctionError } from "../generator/errors.ts";
import { type FunctionDefinition, readFunctions } from "../generator/functions.ts";
import { GENERATE_RULES, type GenerateOptions } from "../generator/options.ts";
import type { GeneratorSettings } from "../jobs/generator-settings.ts";
import { readTrainedFolder } from "../models/trained/trained-folder.ts";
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
  readonly system: string | undefined;
  /** The template for a row that the model was trained with. */
  readonly trainedPrompt: string | undefined;
}

/** The flags of the commands that make calls of the functions in a file, or fill in a schema. */
export function addCallFlags(command: Command): Command {
  return command
    .option(
      "-f, --functions <file>",
      "a JSON list of { name, description, parameters } (default: a trained model's)",
    )
    .addOption(
      new Option("--schema <file>", "a JSON Schema for the answer, in place of functions").conflicts([
        "functions",
        "functionCall",
      ]),
    )
    .option("--function-call <name>", "the function to call (default: the model chooses)")
    .option("--system <text>", "a system message (default: a trained model's)")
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

/**
 * Checks all that can be checked without the model, since loading it may mean a download. A trained folder supplies
 * the flags that are not given.
 */
export async function readCallFlags(flags: CallFlags & { readonly model?: string }): Promise<CallSettings> {
  const { functionCall, maxTokens, maxLength, temperature, topK, topP, seed, coerce, now, locale, keyOrder } =
    flags;
  const options = { functionCall, maxTokens, maxLength, temperature, topK, topP, seed, coerce, now, locale };
  checkOptions(options, GENERATE_RULES);
  const trained = flags.model === undefined ? undefined : await readTrainedFolder(flags.model);
  const texts = { system: flags.system ?? trained?.system, trainedPrompt: trained?.prompt };
  const schema = await schemaOf(flags, trained?.schema);
  if (schema) {
    const { definition } = schema;
    // As any structured answer does, it keeps its schema's order, so that a `reasoning` field can come first.
    return {
      ...texts,
      functions: [definition],
      options: { ...options, functionCall: definition.name },
      schema,
      keyOrder: keyOrder ?? "schema",
    };
  }
  const functions =
    flags.functions === undefined ? trained?.functions : await readFunctionsAndWarn(flags.functions);
  if (!functions) throw new InvalidArgumentError("Give --functions or --schema.");
  const names = readFunctions(functions).map(({ name }) => name);
  if (names.length === 0) throw new NoFunctionsError();
  if (functionCall !== undefined && !names.includes(functionCall)) {
    throw new UnknownFunctionError(functionCall, names);
  }
  return { ...texts, functions: [...functions], options, keyOrder };
}

async function schemaOf(flags: CallFlags, trained: JsonSchema | undefined): Promise<BareSchema | undefined> {
  if (flags.schema !== undefined) return readSchemaAndWarn(flags.schema);
  const asksForFunctions = flags.functions !== undefined || flags.functionCall !== undefined;
  return trained === undefined || asksForFunctions ? undefined : asFunction(trained);
}
