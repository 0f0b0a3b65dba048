import type { Task } from "../../../src/batch/job/task.ts";
import type { Outcome } from "../../../src/batch/results.ts";
import { reasonOf } from "../../../src/core/errors.ts";
import { QueueConnection } from "../../../src/integrations/queue/connection.ts";
import { queueBackend } from "../../../src/integrations/queue/queue-backend.ts";
import { work } from "../../../src/integrations/queue/work.ts";
import { startRedis } from "../../../test/support/redis-server.ts";
import type { Results } from "../measurement.ts";
import { timeJob } from "./job.ts";

const ROWS = 2000;
const OUTCOME: Outcome = {
  call: {
    name: "set_timer",
    arguments: { minutes: 5 },
    argumentsJson: '{"minutes": 5}',
    quotes: [],
    confidence: { name: 1, arguments: { minutes: 1 } },
    finishReason: "stop",
  },
};

/** The worker answers at once, so all the time is overhead. */
export async function measureQueue(functions: Task["functions"], scale: number): Promise<Results> {
  const server = await startRedis().catch(reasonOf);
  if (typeof server === "string") return { comparisons: [], readings: [], notes: [`No queue: ${server}`] };
  const rows = Math.ceil(ROWS * scale);
  const task = { functions, options: {} };
  const ending = new AbortController();
  const connection = await QueueConnection.open(server.url, "bench");
  const working = work(connection, {
    identity: { name: "instant", settings: "" },
    prepare: () => async () => OUTCOME,
    note: console.error,
    signal: ending.signal,
  });
  try {
    const value = await timeJob(rows, task, queueBackend(task, server.url, "bench"));
    return {
      comparisons: [],
      readings: [{ work: "The queue's overhead for each row", value, unit: "ms" }],
      notes: [
        `The queue: ${rows} rows through Redis on loopback, with the collector and a worker that answers at once on one thread.`,
      ],
    };
  } finally {
    ending.abort();
    await working;
    connection.close();
    await server.stop();
  }
}
