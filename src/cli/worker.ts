import { Command } from "commander";
import { InvalidArgumentError } from "../core/errors.ts";
import { runBatchWorker } from "../integrations/queue/batch-worker.ts";
import { QueueConnection } from "../integrations/queue/connection.ts";
import { describeModel, identifyModel } from "../jobs/model-identity.ts";
import { untilInterrupted } from "./interruption.ts";
import { addModelFlags, loadFromFlags, type ModelFlags } from "./model-flags.ts";
import { addQueueFlags, type QueueFlags } from "./queue-flags.ts";
import { note } from "./terminal-text.ts";

export function workerCommand(): Command {
  const command = new Command("worker").description("answer the rows that batches put in a queue");
  return addModelFlags(addQueueFlags(command, { required: true })).action(runWorker);
}

async function runWorker(flags: ModelFlags & Required<QueueFlags>): Promise<void> {
  if (flags.prompter || flags.keyOrder || flags.shortlist) {
    throw new InvalidArgumentError(
      "Give --prompter, --key-order and --shortlist to the batch, which passes them on.",
    );
  }
  // Redis is tried first, since loading the model may mean a download.
  const connection = await QueueConnection.open(flags.queue, flags.queueName);
  try {
    const identity = await identifyModel(flags);
    const model = await loadFromFlags(flags);
    await untilInterrupted((signal) => {
      note(`Ready for rows from ${connection.address}, with ${describeModel(identity)}.`);
      return runBatchWorker(connection, model, { identity, signal, note });
    }).finally(() => model.dispose());
  } finally {
    connection.close();
  }
}
