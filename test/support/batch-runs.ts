import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { COMMAND } from "./build-command.ts";
import { GRANITE } from "./test-models.ts";

export const SET_TIMER = {
  name: "set_timer",
  parameters: {
    type: "object",
    properties: { minutes: { type: "integer", minimum: 1, maximum: 99 } },
    required: ["minutes"],
  },
} as const;

export const MODEL_FLAGS = ["-m", GRANITE, "--threads", "1", "--gpu", "off", "--no-prefix-cache"];

export const timerRows = (count: number) =>
  Array.from({ length: count }, (_, index) => ({ id: `r${index}`, prompt: `Timer: ${index + 1} minutes` }));

export const jsonLines = (rows: readonly unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

/** A job's files, in a folder that goes when the test ends. */
export function jobFiles(content: string | Buffer) {
  const folder = mkdtempSync(join(tmpdir(), "surecall-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [input, out, functions] = ["in.jsonl", "out.jsonl", "functions.json"].map((name) =>
    join(folder, name),
  );
  writeFileSync(input, content);
  writeFileSync(functions, JSON.stringify([SET_TIMER]));
  const text = () => (existsSync(out) ? readFileSync(out, "utf8") : "");
  const results = () =>
    text()
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { folder, input, out, text, results, args: ["batch", input, "-f", functions, "-o", out] };
}

export interface Started {
  readonly child: ChildProcess;
  readonly stderr: () => string;
  /** The exit status, or the signal that ended it. */
  readonly ended: Promise<number | string>;
}

/** Starts `surecall` in one process that a signal reaches directly. */
export function startCommand(...args: string[]): Started {
  const child = spawn(process.execPath, [COMMAND, ...args]);
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const ended = once(child, "close").then(([code, signal]) => code ?? signal);
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await ended;
  });
  return { child, ended, stderr: () => stderr };
}
