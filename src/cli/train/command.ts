import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError as InvalidFlagError } from "commander";
import { InvalidArgumentError } from "../../core/errors.ts";
import { checkOptions } from "../../core/option-rules.ts";
import { logWarning } from "../../core/terminal.ts";
import { coverageWarnings } from "../../eval/examples/coverage.ts";
import { CALL_RULES } from "../../generator/options.ts";
import { DEFAULT_MODEL } from "../../models/default-model.ts";
import { downloadGguf } from "../../models/llama/gguf-source.ts";
import { importLlama } from "../../models/llama/import-llama.ts";
import { findModelFiles } from "../../models/llama/model-files.ts";
import { LOAD_RULES } from "../../models/load-rules.ts";
import { isTrainedFolder } from "../../models/trained/trained-folder.ts";
import { baseOf } from "../../train/base-weights.ts";
import { formatReport } from "../../train/report.ts";
import { train } from "../../train/train.ts";
import { checkTrainer } from "../../train/trainer.ts";
import { checkOut } from "../../train/work-folder.ts";
import { addExampleFlags, type ExampleFlags, readExamplesFromFlags } from "../example-flags.ts";
import { untilInterrupted } from "../interruption.ts";
import { loadFromFlags, type ModelFlags } from "../model-flags.ts";
import { parseNumber } from "../number-flag.ts";
import { print } from "../output.ts";
import { localeOption, nowOption } from "../reading-flags.ts";
import { TrainingDisplay } from "./display.ts";

interface Flags extends ExampleFlags, Pick<ModelFlags, "model" | "threads" | "contextSize"> {
  readonly out: string;
  readonly overwrite?: boolean;
  readonly base?: string;
  readonly python?: string;
  readonly epochs?: number;
  readonly seed: number;
  readonly precision: number;
  readonly now?: string;
  readonly locale?: string;
}

export function trainCommand(): Command {
  const command = new Command("train")
    .description("teach a model your functions from examples, and resume where an earlier run stopped")
    .argument("<examples>", "JSON Lines of { input, calls }, or any other file that eval takes")
    .requiredOption("-o, --out <folder>", "where the trained model goes")
    .option("--overwrite", "replace a trained model in that folder");
  return addExampleFlags(command)
    .addOption(nowOption())
    .addOption(localeOption())
    .optionsGroup("Model:")
    .option("-m, --model <source>", "a GGUF model, as for call", DEFAULT_MODEL)
    .option(
      "--base <weights>",
      "the GGUF's weights for PyTorch: owner/repo or a folder (default: as it says)",
    )
    .option("--threads <count>", "CPU threads (default: the available cores)", parseNumber)
    .option("--context-size <tokens>", "room for an example (default: up to 8192)", parseNumber)
    .optionsGroup("Training:")
    .option("--python <path>", "a Python that has torch, transformers, peft and gguf (default: uv makes one)")
    .option("--epochs <number>", "how often each example is seen (default: 2 to 8)", upTo(100))
    .option("--seed <number>", "picks the examples that are kept back, and their order", parseNumber, 0)
    .option("--precision <number>", "the share of right calls to find a threshold for", upTo(1), 0.9)
    .action(runTrain);
}

function upTo(most: number): (text: string) => number {
  return (text) => {
    const number = parseNumber(text);
    if (number <= 0 || number > most) throw new InvalidFlagError(`It must be above 0, and at most ${most}.`);
    return number;
  };
}

async function runTrain(file: string, flags: Flags): Promise<void> {
  const { model, out, overwrite = false, threads, contextSize, now, locale } = flags;
  checkOptions({ now, locale, threads, contextSize }, { ...CALL_RULES, ...LOAD_RULES });
  await checkOut(out, overwrite);
  if (isTrainedFolder(model))
    throw new InvalidArgumentError(
      `${model} is trained already. Train its base model on all of your examples.`,
    );
  const { examples, schema } = await readExamplesFromFlags(file, flags);
  for (const warning of coverageWarnings(examples)) logWarning(warning);
  await checkTrainer(flags);

  const weights =
    (await findModelFiles(model, undefined)).weights ?? (await downloadGguf(await importLlama(), model, {}));
  const base = flags.base ?? (await baseOf(weights, model));
  if (/\.gguf$/i.test(base))
    throw new InvalidArgumentError("--base names the weights for PyTorch. A GGUF file goes in --model.");
  const display = new TrainingDisplay();
  await untilInterrupted(async (signal) => {
    const report = await train({
      ...flags,
      ...{ examples, schema, weights, overwrite, signal },
      base: existsSync(base) ? resolve(base) : base,
      // One sequence reads the functions once, and takes the least memory.
      load: (source) =>
        loadFromFlags({ model: source, threads, contextSize, parallel: 1, prefixCache: false }),
      onProgress: display.update,
    }).finally(() => display.close());
    print(`${formatReport(report)}\n\nThe model is in ${out}.`);
  });
}
