import type { Command } from "commander";

/** Commander lets a flag's second value replace the first in silence. Call this once all flags are added. */
export function refuseRepeatedFlags(command: Command): Command {
  for (const option of command.options.filter(({ required, variadic }) => required && !variadic)) {
    let count = 0;
    command.on(`option:${option.name()}`, () => {
      if (++count > 1) command.error(`error: ${option.long} takes one value, but is given twice.`);
    });
  }
  return command;
}
