import { Command } from "commander";
import { valueJson, valuePointer } from "../batch/bare-schema.ts";
import { InvalidArgumentError } from "../core/errors.ts";
import { readStandardInput } from "../core/text-file.ts";
import { TruncatedOutputError } from "../engine/errors.ts";
import { ValueRejectedError } from "../generator/errors.ts";
import { Generator } from "../generator/generator.ts";
import { generatorOptions } from "../jobs/generator-settings.ts";
import type { Model } from "../models/model.ts";
import { addCallFlags, type CallFlags, readCallFlags } from "./call-flags.ts";
import { explainCall, explainRejection, explainToken } from "./explain.ts";
import { addModelFlags, loadFromFlags, type ModelFlags } from "./model-flags.ts";
import { print } from "./output.ts";
import { coercedWarning, printable } from "./terminal-text.ts";

interface Flags extends ModelFlags, CallFlags {
  readonly explain?: boolean;
}

export function callCommand(): Command {
  const command = new Command("call")
    .description("make one call, and print it as JSON")
    .argument("<request>", "what to ask the model, or - to read that from the standard input")
    .option("--explain", "show on stderr how each token came about");
  return addModelFlags(addCallFlags(command)).action(async (request: string, flags: Flags) =>
    print(await makeCall(request, flags, () => loadFromFlags(flags))),
  );
}

async function readRequest(given: string): Promise<string> {
  if (given !== "-") return given;
  const text = await readStandardInput();
  if (text.trim() === "")
    throw new InvalidArgumentError("The request is -, but the standard input is empty.");
  // As a shell's $(…) does, so that both ways give the same prompt.
  return text.replace(/(?<![\r\n])[\r\n]+$/, "");
}

/** Gives the line to print. Throws where that would not be all that the model meant. */
export async function makeCall(
  given: string,
  flags: Flags,
  loadModel: () => Promise<Model>,
): Promise<string> {
  const { explain } = flags;
  const { functions, options, schema, keyOrder, system } = await readCallFlags(flags);
  const request = await readRequest(given);
  const model = await loadModel();
  try {
    const generator = new Generator(functions, model, generatorOptions({ ...flags, keyOrder }));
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
    // The model's own text is printed, because parsing it would round a 64-bit integer.
    const json = schema
      ? valueJson(schema, result.argumentsJson)
      : `{"name": ${JSON.stringify(result.name)}, "arguments": ${result.argumentsJson}}`;
    if (result.finishReason === "length") {
      console.error(`partial: ${printable(json)}`);
      throw new TruncatedOutputError(result.cutBy ?? "budget", result);
    }
    const coerced = result.coerced?.map((pointer) => valuePointer(schema, pointer));
    if (coerced) console.error(`warning: ${coercedWarning(coerced)}`);
    return json;
  } catch (error) {
    if (explain && error instanceof ValueRejectedError) console.error(explainRejection(error));
    throw error;
  } finally {
    await model.dispose?.();
  }
}
