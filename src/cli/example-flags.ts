import { type Command, Option } from "commander";
import { readSchemaFile } from "../batch/bare-schema.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import type { JsonSchema } from "../core/json-schema.ts";
import { fileStartsWith } from "../core/text-file.ts";
import type { Example, ExampleTask } from "../eval/examples/example.ts";
import { type ReadExamplesOptions, readExamples, readStoreExamples } from "../eval/examples/read-examples.ts";
import { encodingOption } from "./encoding-flag.ts";
import { readFunctionsAndWarn, warnOfSchema } from "./read-functions.ts";
import { note } from "./terminal-text.ts";

export interface ExampleFlags {
  readonly functions?: string | undefined;
  readonly schema?: string | undefined;
  readonly system?: string | undefined;
  readonly prompt?: string | undefined;
  readonly sheet?: string | undefined;
  readonly encoding?: string | undefined;
  readonly goodRating?: readonly string[] | undefined;
}

export interface ExampleSet {
  readonly examples: Example[];
  /** If it is given, each example is one required call of `asFunction(schema).definition`. */
  readonly schema: JsonSchema | undefined;
}

/** The flags of the commands that read a file of examples. */
export function addExampleFlags(command: Command): Command {
  return command
    .optionsGroup("Examples:")
    .option("-f, --functions <file>", "a JSON list of { name, description, parameters }, for all examples")
    .addOption(
      new Option("--schema <file>", "a JSON Schema for the answer, in place of functions").conflicts(
        "functions",
      ),
    )
    .option("--system <text>", "a system message, for the examples that have none")
    .option("--prompt <template>", 'the request for each row, as in "{subject}: {body}"')
    .option(
      "--sheet <name>",
      "a workbook's sheet, by name or number (default: the first visible one with the columns)",
    )
    .addOption(encodingOption())
    .option(
      "--good-rating <values...>",
      "the ratings of a store that count as good (default: true, good, 4 of 5 and the like)",
    );
}

/** @param defaults What serves for the flags that are not given. */
export async function readExamplesFromFlags(
  file: string,
  flags: ExampleFlags,
  defaults: ExampleTask = {},
  { onlyScored = false }: { readonly onlyScored?: boolean } = {},
): Promise<ExampleSet> {
  const { system = defaults.system, prompt = defaults.prompt, sheet, encoding } = flags;
  const functions = flags.functions === undefined ? undefined : await readFunctionsAndWarn(flags.functions);
  let schema = functions ? undefined : defaults.schema;
  if (flags.schema !== undefined) {
    schema = await readSchemaFile(flags.schema);
    warnOfSchema(schema, flags.schema);
  }
  const task = { functions, defaultFunctions: defaults.functions, schema, system, prompt };
  const options = { ...task, sheet, encoding, goodRatings: flags.goodRating, onlyScored, note };
  const isStore = await fileStartsWith(file, "SQLite format 3");
  if (flags.goodRating && !isStore)
    throw new InvalidArgumentError(`--good-rating is for a store, unlike ${file}.`);
  return { examples: await (isStore ? readStore : readExamples)(file, options), schema };
}

async function readStore(file: string, options: ReadExamplesOptions): Promise<Example[]> {
  // Loaded here, so that other files do not need the driver's native code.
  const { SqliteStore } = await import("../node/sqlite-store.ts");
  const store = await SqliteStore.open(file, { create: false });
  return readStoreExamples(store, file, options).finally(() => store.close());
}
