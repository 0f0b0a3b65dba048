/**
 * Sends fuzzed requests to a server of its own on loopback, and prints what the worst cost before decoding.
 * Usage: npm run bench:limits -- [COUNT] [FIRST_SEED]
 */
import type { Model } from "../../src/models/model.ts";
import { startServer } from "../../src/server/http-server.ts";
import { DEFAULT_MAX_BODY_BYTES } from "../../src/server/options.ts";
import { loadTokenizer } from "../../test/support/vocabularies.ts";
import { type FuzzedRequest, fuzzRequest } from "./fuzz-requests.ts";

const [COUNT = 300, FIRST_SEED = 0] = process.argv.slice(2).map(Number);
const MAX_CPU_MS = 2000;
const MAX_HOLD_MS = 250;
const SHOWN = 5;

interface Cost {
  readonly label: string;
  readonly outcome: string;
  readonly cpu: number;
  readonly hold: number;
}

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** A request ends where the model would first run. */
const DECODING = new Error("Decoding has begun.");
const tokenizer = loadTokenizer("qwen3");
const model: Model = {
  ...tokenizer,
  tokenize: (text) => tokenizer.tokenize(text),
  contextSize: 32_768,
  predict: () => Promise.reject(DECODING),
};

let failure: unknown;
const server = await startServer(model, {
  port: 0,
  onWarning() {},
  onError: (error) => {
    failure = error;
  },
});

async function measure({ label, body }: FuzzedRequest): Promise<Cost> {
  failure = undefined;
  const start = cpuMs();
  let last = { cpu: start, time: performance.now() };
  let hold = 0;
  // The clock also counts other processes, and CPU time the collector's threads. Each is an upper bound.
  const beat = (): void => {
    const now = { cpu: cpuMs(), time: performance.now() };
    hold = Math.max(hold, Math.min(now.cpu - last.cpu, now.time - last.time));
    last = now;
  };
  const timer = setInterval(beat, 2);
  // Building the next request can outlast the keep-alive timeout, which would then close its connection.
  const headers = { "content-type": "application/json", connection: "close" };
  const response = await fetch(`${server.url}/chat/completions`, { method: "POST", headers, body });
  const { error } = await response.json();
  beat();
  clearInterval(timer);
  if (failure !== undefined && failure !== DECODING) throw new Error(`${label} failed`, { cause: failure });
  const outcome = error === undefined || failure === DECODING ? "accepted" : error.code;
  return { label, outcome, cpu: last.cpu - start, hold };
}

function printWorst(costs: readonly Cost[], by: "cpu" | "hold"): void {
  console.log("\n| Request | Outcome | CPU, ms | Longest hold, ms |\n|---|---|---|---|");
  for (const { label, outcome, cpu, hold } of costs.toSorted((a, b) => b[by] - a[by]).slice(0, SHOWN)) {
    console.log(`| ${label} | ${outcome} | ${cpu.toFixed()} | ${hold.toFixed()} |`);
  }
}

// The first call analyses the chat template and indexes the vocabulary, once for the model.
const tools = [{ type: "function", function: { name: "f" } }];
await measure({
  label: "warm-up",
  body: JSON.stringify({ messages: [{ role: "user", content: "Hi" }], tools }),
});

const costs: Cost[] = [];
for (let seed = FIRST_SEED; costs.length < COUNT; seed++) {
  const request = fuzzRequest(seed);
  if (Buffer.byteLength(request.body) <= DEFAULT_MAX_BODY_BYTES) costs.push(await measure(request));
}
await server.close();

const counts = new Map<string, number>();
for (const { outcome } of costs) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
console.log([...counts].map(([outcome, count]) => `${count} ${outcome}`).join(", "));
printWorst(costs, "cpu");
printWorst(costs, "hold");
const holding = costs.filter(({ hold }) => hold > MAX_HOLD_MS);
console.log(`\n${holding.length} of ${COUNT} held the event loop for over ${MAX_HOLD_MS} ms.`);
gc?.();
console.log(`\nHeap at the end, with the tokenizer: ${(process.memoryUsage().heapUsed / 1e6).toFixed()} MB`);
if (costs.some(({ cpu }) => cpu > MAX_CPU_MS)) process.exitCode = 1;
