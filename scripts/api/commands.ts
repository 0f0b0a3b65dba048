import { pathToFileURL } from "node:url";
import { Command } from "commander";

/** Runs a command's script only as far as its call to parse the arguments. */
export async function loadCommand(script: string): Promise<Command> {
  const { parseAsync } = Command.prototype;
  let loaded: Command | undefined;
  Command.prototype.parseAsync = async function (this: Command): Promise<Command> {
    loaded = this;
    return this;
  };
  try {
    await import(pathToFileURL(script).href);
  } finally {
    Command.prototype.parseAsync = parseAsync;
  }
  if (!loaded) throw new Error(`${script} did not call parseAsync.`);
  return loaded;
}

/** Each subcommand and flag, as in `surecall: batch` and `surecall batch: --out`. */
export function commandNames(command: Command, path: string = command.name()): string[] {
  const flags = command.options.flatMap(({ long, short }) => [long ?? [], short ?? []].flat());
  return [
    ...[...flags, ...command.commands.map((child) => child.name())].map((name) => `${path}: ${name}`),
    ...command.commands.flatMap((child) => commandNames(child, `${path} ${child.name()}`)),
  ];
}
