#!/usr/bin/env node
import { createRequire } from "node:module";
import { Command } from "commander";
import { BadExamplesError, SurecallError } from "../core/errors.ts";
import { logError, printableLines } from "../core/terminal.ts";
import { watchOutput } from "./output.ts";
import { refuseRepeatedFlags } from "./repeated-flags.ts";
import { oneLine } from "./terminal-text.ts";

/** Imported on demand, so that a command does not wait for the code of the others. */
const COMMANDS: Readonly<Record<string, () => Promise<Command>>> = {
  call: async () => (await import("./call.ts")).callCommand(),
  chat: async () => (await import("./chat/command.ts")).chatCommand(),
  batch: async () => (await import("./batch/command.ts")).batchCommand(),
  extract: async () => (await import("./extract.ts")).extractCommand(),
  worker: async () => (await import("./worker.ts")).workerCommand(),
  eval: async () => (await import("./eval/command.ts")).evalCommand(),
  train: async () => (await import("./train/command.ts")).trainCommand(),
  inspect: async () => (await import("./inspect.ts")).inspectCommand(),
  models: async () => (await import("./models.ts")).modelsCommand(),
  log: async () => (await import("./log/command.ts")).logCommand(),
  serve: async () => (await import("./serve.ts")).serveCommand(),
  types: async () => (await import("./types.ts")).typesCommand(),
};

const { version, description } = createRequire(import.meta.url)("../../package.json");
const program = new Command("surecall").description(description).version(version);

// The help, and the suggestion for a mistyped name, need every command.
const [, , name] = process.argv;
const needed = Object.hasOwn(COMMANDS, name) ? [COMMANDS[name]] : Object.values(COMMANDS);
for (const load of needed) program.addCommand(refuseRepeatedFlags(await load()));
// Commander repeats a bad argument, which may be a file's name from a wildcard.
for (const command of [program, ...program.commands]) {
  command.configureOutput({ outputError: (text, write) => write(printableLines(text)) });
}

watchOutput();
try {
  await program.parseAsync();
} catch (error) {
  // Any other error is a bug, and keeps its stack trace.
  if (!(error instanceof SurecallError)) {
    logError(error);
    process.exit(1);
  }
  console.error(`error: ${error instanceof BadExamplesError ? error.message : oneLine(error.message)}`);
  process.exitCode = 1;
}
