import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { conversation, program } from "../../src/index.ts";
import { SqliteStore } from "../../src/node/index.ts";
import { percentile, type Results, type Settings } from "./measurement.ts";

const TURNS = 1000;

/** Asks no model, so that only the log is measured: a prompt that holds every turn must grow with them. */
const echo = program("echo", (_, text: string) => text);

/** The CPU milliseconds of each turn, and the size of the store after the last. */
async function converse(turns: number): Promise<{ times: number[]; bytes: number }> {
  const folder = await mkdtemp(join(tmpdir(), "surecall-bench-"));
  const path = join(folder, "log.db");
  try {
    const store = await SqliteStore.open(path);
    const chat = conversation(echo, "long", { store });
    const times: number[] = [];
    for (let turn = 0; turn < turns; turn++) {
      const before = process.cpuUsage();
      await chat.send(`Turn ${turn}`);
      const { user, system } = process.cpuUsage(before);
      times.push((user + system) / 1000);
    }
    await store.close();
    return { times, bytes: (await stat(path)).size };
  } finally {
    await rm(folder, { recursive: true });
  }
}

export async function measureConversation({ scale }: Settings): Promise<Results> {
  const tenth = Math.ceil((TURNS * scale) / 10);
  // The short one also warms the code up.
  const short = await converse(tenth);
  const { times, bytes } = await converse(10 * tenth);
  const around = (turn: number): number =>
    percentile(times.slice(Math.floor(turn - tenth / 2), Math.ceil(turn + tenth / 2)), 0.5);
  const [early, late] = [around(tenth), around(9 * tenth)];
  return {
    comparisons: [],
    readings: [
      { work: `A conversation's turn ${tenth}`, value: early, unit: "ms" },
      { work: `Its turn ${9 * tenth}`, value: late, unit: "ms" },
      { work: "Its store, for ten times the turns", value: bytes / short.bytes, unit: "times" },
    ],
    notes: [
      "A conversation: median CPU time of the turns nearby, on SQLite, with all history shown and no model.",
    ],
  };
}
