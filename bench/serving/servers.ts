import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { freePort } from "../../test/support/free-port.ts";

export interface Server {
  readonly url: string;
  stop(): Promise<unknown>;
}

export interface ServerSetup {
  readonly model: string;
  readonly threads: number;
  readonly clients: number;
  readonly contextSize: number;
}

const COMMAND = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

/** With its default settings. */
export function startSurecall({ model, threads }: ServerSetup): Promise<Server> {
  return start(process.execPath, [COMMAND, "serve", "-m", model, "--threads", threads, "--no-prefix-cache"]);
}

export function startLlamaServer(
  program: string,
  { model, threads, clients, contextSize }: ServerSetup,
  extraFlags: readonly string[],
): Promise<Server> {
  const flags = ["-m", model, "-t", threads, "-tb", threads, "-c", contextSize * clients, "-np", clients];
  return start(program, [...flags, "--jinja", "--reasoning", "off", "--host", "127.0.0.1", ...extraFlags]);
}

async function start(program: string, args: readonly (string | number)[]): Promise<Server> {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = spawn(program, [...args, "--port", port].map(String), { stdio: "ignore" });
  const exited = once(child, "exit");
  await once(child, "spawn");
  while (!(await fetch(`${url}/v1/models`).catch(() => undefined))?.ok) {
    const ending = child.exitCode ?? child.signalCode;
    if (ending !== null)
      throw new Error(`${program} ${args.join(" ")} ended with ${ending} before it listened.`);
    await sleep(100);
  }
  return { url, stop: () => (child.kill() ? exited : Promise.resolve()) };
}
