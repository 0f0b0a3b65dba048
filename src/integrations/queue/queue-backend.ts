import type { BatchBackend, Task } from "../../batch/job/task.ts";
import type { ModelIdentity } from "../../jobs/model-identity.ts";
import { collect } from "./collect.ts";
import { QueueConnection } from "./connection.ts";

/** Has a job's rows answered by the workers of a queue. */
export function queueBackend(task: Task, url: string, queueName: string): BatchBackend {
  return async (use, output) => {
    const connection = await QueueConnection.open(url, queueName);
    const admit = (model: ModelIdentity): Promise<void> => output.admitWorker(model);
    try {
      await output.withSubmission((name) =>
        use((rows, run) => collect(rows, connection, { ...run, name, task, admit })),
      );
    } finally {
      connection.close();
    }
  };
}
