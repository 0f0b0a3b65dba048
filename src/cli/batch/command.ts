import { Command } from "commander";
import { runBatch } from "../../batch/job/run-batch.ts";
import type { Task } from "../../batch/job/task.ts";
import { localBackend } from "../../batch/job/task.ts";
import { InvalidArgumentError } from "../../core/errors.ts";
import { queueBackend } from "../../integrations/queue/queue-backend.ts";
import { identifyModel, type ModelIdentity } from "../../jobs/model-identity.ts";
import { addCallFlags, type CallFlags, readCallFlags } from "../call-flags.ts";
import { encodingOption } from "../encoding-flag.ts";
import { SOME_PARTS_FAILED, terminalMonitor } from "../job-monitor.ts";
import { addModelFlags, loadFromFlags, type ModelFlags } from "../model-flags.ts";
import { parseProbability } from "../number-flag.ts";
import { addQueueFlags, type QueueFlags } from "../queue-flags.ts";
import { note } from "../terminal-text.ts";
import { batchReport } from "./report.ts";

interface Flags extends ModelFlags, CallFlags, QueueFlags {
  readonly out: string;
  readonly prompt?: string;
  readonly sheet?: string;
  readonly encoding?: string;
  readonly minConfidence?: number;
}

export function batchCommand(): Command {
  const command = new Command("batch")
    .description("make one call for each row of a file, and resume where an earlier run stopped")
    .argument(
      "<input>",
      "CSV, TSV, xlsx, JSON Lines of { id?, prompt | messages }, or - for the standard input",
    )
    .requiredOption(
      "-o, --out <file>",
      "where the results go: a .csv, .tsv or .xlsx file, or else JSON Lines",
    )
    .option("--prompt <template>", 'the request for each row, as in "{subject}: {body}"')
    .option(
      "--sheet <name>",
      "a workbook's sheet, by name or number (default: the first visible one with the columns)",
    )
    .addOption(encodingOption())
    .option("--min-confidence <number>", "mark rows below this, from 0 to 1, for review", parseProbability);
  return addModelFlags(addCallFlags(addQueueFlags(command, { required: false }))).action(batchAction);
}

async function batchAction(input: string, flags: Flags, command: Command): Promise<void> {
  const { out, queue, prompter, shortlist, sheet, encoding, minConfidence } = flags;
  const isGiven = (flag: keyof Flags): boolean => command.getOptionValueSource(flag) === "cli";
  if (out === "-") throw new InvalidArgumentError("--out must be a file, since a batch resumes from it.");
  if (queue === undefined && isGiven("queueName"))
    throw new InvalidArgumentError("--queue-name needs --queue.");
  const { functions, options, schema, keyOrder, system, trainedPrompt } = await readCallFlags(flags);
  const prompt = flags.prompt ?? trainedPrompt;
  if (prompt !== flags.prompt) note(`Using --prompt ${JSON.stringify(prompt)}, as in training.`);
  const task: Task = { functions, options: { ...options, system }, prompter, keyOrder, shortlist };

  const monitor = terminalMonitor(batchReport(out));
  const job = { input, out, task, schema, prompt, sheet, encoding, minConfidence, note, monitor };
  const { errors, cutShort } =
    queue === undefined
      ? await runBatch(
          { ...job, model: await identifyModel(flags) },
          localBackend(task, () => loadFromFlags(flags)),
        )
      : await runBatch(
          { ...job, model: isGiven("model") || isGiven("lora") ? await expectedOfWorkers(flags) : undefined },
          queueBackend(task, queue, flags.queueName),
        );
  if (errors + cutShort > 0) process.exitCode ??= SOME_PARTS_FAILED;
}

/** If the batch gives no --dtype or --context-size, the workers may use any. */
async function expectedOfWorkers(flags: Flags): Promise<ModelIdentity> {
  const identity = await identifyModel(flags);
  return { ...identity, settings: identity.settings || undefined };
}
