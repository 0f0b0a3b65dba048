import { Command } from "commander";
import { NoFunctionsError, UnknownFunctionError } from "../generator/errors.ts";
import { readFunctions } from "../generator/functions.ts";
import { Generator } from "../generator/generator.ts";
import { checkOptions, GENERATE_RULES, type GenerateOptions } from "../generator/options.ts";
import { explainCall, explainToken } from "./explain.ts";
import { readFunctionsFile } from "./functions-file.ts";
import { addModelFlags, generatorOptions, loadModel, type ModelFlags } from "./model-flags.ts";
import { parseNumber } from "./number-flag.ts";

interface CallFlags extends ModelFlags, GenerateOptions {
  readonly functions: string;
  readonly system?: string;
  readonly explain?: boolean;
}

export function callCommand(): Command {
  const command = new Command("call")
    .description("make one call, and print it as JSON")
    .argument("<request>", "what to ask the model")
    .requiredOption("-f, --functions <file>", "a JSON list of { name, description, parameters }")
    .option("--function-call <name>", "the function to call (default: the model chooses)")
    .option("--system <text>", "a system message")
    .option("--explain", "show on stderr how each token came about")
    .optionsGroup("Decoding:")
    .option("--max-tokens <count>", "the most tokens in the call (default: 1024)", parseNumber)
    .option("--max-length <count>", "the most characters in the arguments", parseNumber)
    .option("--temperature <number>", "above 0, tokens are sampled (default: 0)", parseNumber)
    .option("--top-k <count>", "sample among this many allowed tokens (default: 40)", parseNumber)
    .option("--top-p <number>", "sample within this much probability (default: 1)", parseNumber)
    .option("--seed <integer>", "makes sampling repeatable", parseNumber);
  return addModelFlags(command).action(call);
}

async function call(request: string, flags: CallFlags): Promise<void> {
  const { functionCall, maxTokens, maxLength, temperature, topK, topP, seed, system, explain } = flags;
  const options = { functionCall, maxTokens, maxLength, temperature, topK, topP, seed };

  // All that can be checked without the model is checked first, since loading may mean a download.
  checkOptions(options, GENERATE_RULES);
  const functions = await readFunctionsFile(flags.functions);
  const names = readFunctions(functions).map(({ name }) => name);
  if (names.length === 0) throw new NoFunctionsError();
  if (functionCall !== undefined && !names.includes(functionCall))
    throw new UnknownFunctionError(functionCall, names);

  const model = await loadModel(flags);
  try {
    const generator = new Generator(functions, model, generatorOptions(flags));
    const result = await generator.generate(
      system === undefined
        ? request
        : [
            { role: "system", content: system },
            { role: "user", content: request },
          ],
      { ...options, onToken: explain ? (token) => console.error(explainToken(token)) : undefined },
    );
    if (explain) console.error(explainCall(result));
    if (result.finishReason === "length") {
      console.error("warning: The budget ran out. The call is valid, but may be cut short in meaning.");
    }
    // The model's own text is printed, because parsing it would round a 64-bit integer.
    console.log(`{"name": ${JSON.stringify(result.name)}, "arguments": ${result.argumentsJson}}`);
  } finally {
    await model.dispose();
  }
}
