import { answer } from "../../batch/answer.ts";
import { generatorFor, type Task } from "../../batch/job/task.ts";
import type { ModelIdentity } from "../../jobs/model-identity.ts";
import type { Model } from "../../models/model.ts";
import type { QueueConnection } from "./connection.ts";
import { type WorkOptions, work } from "./work.ts";

/** The other end of `queueBackend`: answers the rows of any job with one model, until the signal aborts. */
export function runBatchWorker(
  connection: QueueConnection,
  model: Model,
  options: Omit<WorkOptions<Task, ModelIdentity>, "prepare">,
): Promise<void> {
  return work(connection, {
    ...options,
    concurrency: model.parallel,
    prepare(task: Task) {
      const generator = generatorFor(task, model);
      return (input, signal) => answer(input, generator, { ...task.options, signal });
    },
  });
}
