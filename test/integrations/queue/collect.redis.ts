import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { runBatch } from "../../../src/batch/job/run-batch.ts";
import { BudgetTooSmallError } from "../../../src/engine/errors.ts";
import { WINDOW } from "../../../src/integrations/queue/collect.ts";
import { QueueConnection } from "../../../src/integrations/queue/connection.ts";
import { queueBackend } from "../../../src/integrations/queue/queue-backend.ts";
import { work } from "../../../src/integrations/queue/work.ts";
import { sheetJob } from "../../batch/sheet-job.ts";
import { jobFiles, jsonLines, timerRows } from "../../support/batch-runs.ts";
import { type RedisServer, startRedis } from "../../support/redis-server.ts";
import { until } from "../../support/until.ts";

vi.spyOn(process.stderr, "write").mockReturnValue(true);

let server: RedisServer;
let connection: QueueConnection;
let ending: AbortController;
let working: Promise<unknown>[];

beforeEach(async () => {
  server = await startRedis();
  connection = await QueueConnection.open(server.url, "q");
  ending = new AbortController();
  working = [];
});

afterEach(async () => {
  ending.abort();
  await Promise.allSettled(working);
  connection.close();
  await server.stop();
});

const task = { functions: [{ name: "pay", parameters: { const: 2n ** 64n + 1n } }], options: {} };
const queuedRows = async () => (await connection.client.keys("bull:q:*-*-*")).length;

/** Answers with the schema's constant, which so crosses the queue both ways. */
function startWorker(name: string, before: (input: unknown) => unknown = () => {}) {
  const running = work(connection, {
    identity: { name, settings: "" },
    signal: ending.signal,
    note: () => {},
    prepare:
      ({ functions }: typeof task) =>
      async (input) => {
        await before(input);
        const account = functions[0].parameters.const;
        const confidence = { name: 1, arguments: {} };
        const argumentsJson = `{"account": ${account}}`;
        return {
          call: {
            name: "pay",
            arguments: { account },
            argumentsJson,
            quotes: [],
            confidence,
            finishReason: "stop",
          },
        };
      },
  });
  working.push(running);
  return running;
}

function job(count: number) {
  const files = jobFiles(jsonLines(timerRows(count)));
  const run = (model?: { name: string }) =>
    runBatch({ ...files, task, model }, queueBackend(task, server.url, "q"));
  return { ...files, run };
}

it("holds one window of rows in Redis, and none at the end", async () => {
  const { run, results, text } = job(3 * WINDOW);
  const running = run();
  await until(async () => (await queuedRows()) >= WINDOW);
  const counts: number[] = [];
  startWorker("a", async () => counts.push(await connection.client.dbsize()));
  await running;
  expect(Math.max(...counts)).toBeLessThan(WINDOW + 12);
  expect(results().map(({ id }) => id)).toEqual(timerRows(3 * WINDOW).map(({ id }) => id));
  expect(text()).toContain('"account": 18446744073709551617}');
  expect(await queuedRows()).toBe(0);
});

it("puts each answer beside its row of a table", async () => {
  const { run, text } = sheetJob('note;n\n"a\nb";1\nempty;\nc;2\n', { task, prompt: "Pay {N}" });
  const asked: unknown[] = [];
  startWorker("a", (request) => asked.push(request));
  await run({ schema: undefined }, queueBackend(task, server.url, "q"));
  const answer = '"{""account"":18446744073709551617}";1.0000;';
  expect(asked).toEqual(["Pay 1", "Pay 2"]);
  expect(text()).toBe(
    `note;n;value;confidence;error\n"a\nb";1;${answer}\nempty;;;;row 3: The cells for the prompt are empty.\nc;2;${answer}\n`,
  );
});

it("goes on when Redis restarts empty", async () => {
  const { run } = job(20);
  let restart: Promise<void> | undefined;
  startWorker("a", (input) => {
    if (input !== "Timer: 5 minutes") return;
    restart ??= server.stop().then(async () => {
      server = await startRedis(server.port);
    });
    return restart;
  });
  expect(await run()).toMatchObject({ calls: 20, errors: 0 });
});

it("gives a failing worker's row to another", async () => {
  const running = job(3).run();
  await expect(startWorker("a", () => Promise.reject(new Error("out of memory")))).rejects.toThrow("memory");
  startWorker("a");
  expect(await running).toMatchObject({ calls: 3, errors: 0 });
});

it("writes nothing for a worker with another model, or for a job that cannot be done", async () => {
  let refusal: Error | undefined = new BudgetTooSmallError("maxTokens is too small", "maxTokens");
  startWorker("a", () => refusal && Promise.reject(refusal));
  const { run, text } = job(3);
  await expect(run()).rejects.toThrow("A worker cannot do this job: maxTokens is too small");
  refusal = undefined;
  await expect(run({ name: "b" })).rejects.toThrow(/A worker runs a, but .* is for b/);
  expect(text()).toBe("");
  expect(await run()).toMatchObject({ calls: 3 });
  await expect(run({ name: "b" })).rejects.toThrow("belongs to another job");
});

it.each(["redis://:50%off@127.0.0.1", "redis://:%ff@127.0.0.1", "redis://127.0.0.1?keyPrefix=a"])(
  "refuses the URL %s",
  async (url) => {
    const opening = QueueConnection.open(url.replace("127.0.0.1", `127.0.0.1:${server.port}`), "q");
    await expect(opening).rejects.toThrow("The queue must be redis://");
  },
);

it("takes a URL with a space or capitals, and still keeps to TLS", async () => {
  const opened = await QueueConnection.open(` ${server.url.replace("redis", "REDIS")}`, "q");
  opened.close();
  expect(opened.address).toBe(`redis://127.0.0.1:${server.port}`);
  // The server has no TLS, so only a plain link would reach it.
  const opening = QueueConnection.open(server.url.replace("redis", "REDISS"), "q");
  await expect(opening).rejects.toThrow("Cannot use Redis at rediss://");
});

it("gives up on a server that never answers", async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const url = `redis://127.0.0.1:${(silent.address() as AddressInfo).port}`;
  await expect(QueueConnection.open(url, "q")).rejects.toThrow("no answer in 5 seconds");
  silent.close();
});
