/** The time for a call on `surecall serve` and on llama-server, through their HTTP APIs, in alternating rounds. */
import { Command, Option } from "commander";
import pLimit from "p-limit";
import { parseNumber } from "../../src/cli/number-flag.ts";
import { readEvalSet } from "../../src/eval/read-set.ts";
import { availableCores } from "../../src/models/platform/cores.ts";
import { mean, percentile } from "../speed/measurement.ts";
import { type Server, startLlamaServer, startSurecall } from "./servers.ts";
import { type Workload, workloads } from "./workloads.ts";

interface Options {
  readonly model: string;
  readonly llamaServer: string;
  readonly peerFlags: readonly string[];
  readonly work: readonly string[];
  readonly threads: number;
  readonly rounds: number;
}

interface Round {
  readonly seconds: number;
  readonly promptTokens: number;
  readonly replyTokens: number;
}

const WORK = ["lone", "busy", "long", "crowd"];
const PEER_FLAGS = ["-fa off", "-fa on", "-fa off -np 1", "-fa off --kv-unified"];

const command = new Command("bench:serving")
  .argument("<application>", "an eval set whose cases have the same functions")
  .argument("<others>", "an eval set with many different functions")
  .requiredOption("--llama-server <program>", "the path of llama-server")
  .option("--peer-flags <flags...>", "its settings to try, each in one string after a space", PEER_FLAGS)
  .option("-m, --model <file>", "a .gguf file", "models/granite.gguf")
  .addOption(new Option("--work <rows...>").choices(WORK).default(WORK))
  .option("--threads <count>", "for both servers", parseNumber, availableCores())
  .option("--rounds <count>", "for each server", parseNumber, 3)
  .parse();
const options = command.opts<Options>();

async function send({ url }: Server, work: Workload, first: number, count: number): Promise<Round> {
  const ask = async (index: number): Promise<{ prompt_tokens: number; completion_tokens: number }> => {
    const init = { method: "POST", headers: { "content-type": "application/json" } };
    const response = await fetch(`${url}/v1/chat/completions`, {
      ...init,
      body: JSON.stringify(work.body(index)),
    });
    if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
    return (await response.json()).usage;
  };
  const indexes = Array.from({ length: count }, (_, offset) => first + offset);
  const start = performance.now();
  const usages = await pLimit(work.clients).map(indexes, ask);
  return {
    seconds: (performance.now() - start) / 1000 / (work.isCold ? 1 : count),
    promptTokens: mean(usages.map((usage) => usage.prompt_tokens)),
    replyTokens: mean(usages.map((usage) => usage.completion_tokens)),
  };
}

/** A server in one setting. A warm one has the functions in each of its sequences before any round. */
class Contestant {
  readonly rounds: Round[] = [];
  private server: Server | undefined;

  constructor(
    readonly name: string,
    private readonly work: Workload,
    private readonly start: () => Promise<Server>,
  ) {}

  async run(): Promise<void> {
    const { work } = this;
    if (!this.server) {
      this.server = await this.start();
      if (!work.isCold) await send(this.server, work, 0, work.clients + 1);
    }
    const first = work.clients + 1 + this.rounds.length * work.requests;
    this.rounds.push(await send(this.server, work, first, work.requests));
    if (work.isCold) await this.stop();
  }

  async stop(): Promise<void> {
    await this.server?.stop();
    this.server = undefined;
  }

  toString(): string {
    const tokens = (key: keyof Round): string => mean(this.rounds.map((round) => round[key])).toFixed(1);
    const seconds = spread(this.rounds.map((round) => round.seconds));
    return `  ${this.name}: ${seconds} s, ${tokens("promptTokens")} tokens in and ${tokens("replyTokens")} out`;
  }
}

function spread(values: readonly number[]): string {
  const [median, least, most] = [percentile(values, 0.5), Math.min(...values), Math.max(...values)];
  return `${median.toFixed(2)} (${least.toFixed(2)} to ${most.toFixed(2)})`;
}

/** The first round finds the peer's best setting, which alone runs the others. */
async function compare(work: Workload): Promise<void> {
  const setup = { ...options, ...work };
  const ours = new Contestant("surecall", work, () => startSurecall(setup));
  const peers = options.peerFlags.map(
    (flags) =>
      new Contestant(`llama-server ${flags.trim()}`, work, () =>
        startLlamaServer(options.llamaServer, setup, flags.match(/\S+/g) ?? []),
      ),
  );
  try {
    for (const each of [ours, ...peers]) await each.run();
    const [best, ...others] = peers.sort((a, b) => a.rounds[0].seconds - b.rounds[0].seconds);
    for (const each of others) await each.stop();
    for (let round = 1; round < options.rounds; round++) for (const each of [ours, best]) await each.run();
    const ratios = ours.rounds.map(({ seconds }, round) => best.rounds[round].seconds / seconds);
    console.log([`${work.title}: ${spread(ratios)} times as fast`, ours, ...peers].join("\n"));
  } finally {
    await Promise.all([ours, ...peers].map((each) => each.stop()));
  }
}

const all = workloads(await readEvalSet(command.args[0]), await readEvalSet(command.args[1]));
for (const name of options.work) await compare(all[name]);
