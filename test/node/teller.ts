// One process at the bank: teller.ts FOLDER TASK [ARGUMENT]. It prints the id of each turn that it saw finish.
import { mkdirSync, readdirSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Turn } from "../../src/index.ts";
import { SqliteStore } from "../../src/node/index.ts";
import { openBank, watched } from "./bank.ts";

const [folder, task, argument] = process.argv.slice(2);
const store = await SqliteStore.open(join(folder, "log.db"));
const ledger = join(folder, "ledger");
const report = ({ id }: Turn) => writeSync(1, `${id}\n`);

const TASKS: Record<string, () => Promise<unknown>> = {
  /** Is killed at the step that `argument` counts. The payment is a step, and so is every append. */
  async crash() {
    let steps = 0;
    const step = () => ++steps === Number(argument) && process.kill(process.pid, "SIGKILL");
    const chat = openBank(watched(store, { appended: step }), ledger, step);
    report(await chat.send("Hello"));
    const [request] = (await chat.send("Pay")).pending;
    report(await chat.approve(request.id));
  },

  /** Writes its approval only once another process has also seen the request unanswered. */
  async approve() {
    const ready = join(folder, "ready");
    mkdirSync(ready, { recursive: true });
    const appending = async () => {
      writeFileSync(join(ready, String(process.pid)), "");
      for (let waits = 0; readdirSync(ready).length < 2 && waits < 6000; waits++) await setTimeout(10);
    };
    report(await openBank(watched(store, { appending }), ledger).approve(argument));
  },

  async talk() {
    const chat = openBank(store, ledger);
    for (let turn = 0; turn < Number(argument); turn++) report(await chat.send(`Hello ${turn}`));
  },
};

await TASKS[task]().catch((error) => writeSync(2, String(error)));
await store.close();
