import { InvalidArgumentError } from "../core/errors.ts";
import { nearestName } from "../core/nearest-name.ts";
import { logWarning } from "../core/terminal.ts";
import { definitions } from "../programs/definition.ts";
import type { Hook, Plugin } from "../programs/hooks/plugin.ts";
import type { Tool } from "../tools/tool.ts";

/**
 * Asks a person before a tool runs: one that changes things, any tool, or one of those listed.
 * A tool that does not declare its effects counts as changing things.
 * @example
 * const chat = conversation(assistant, "ana", { plugins: [approval("changes")] });
 */
export function approval(when: "changes" | "all" | readonly (string | Tool)[] = "changes"): Plugin {
  const listed = Array.isArray(when) ? when : [];
  const names = listed.map((each) => each?.name ?? each);
  const isList = Array.isArray(when) && names.every((name) => typeof name === "string");
  if (!isList && when !== "changes" && when !== "all") {
    throw new InvalidArgumentError('approval takes "changes", "all" or an array of tools or their names.');
  }
  const typed = listed.filter((each) => typeof each === "string");
  return {
    name: "approval",
    version: "1.0.0",
    ...(typed.length > 0 && { beforeCall: nameCheck(typed, names) }),
    toolCall({ tool: { name, effects } }) {
      if (when !== "changes")
        return { ask: (when === "all" || names.includes(name)) && `${name} needs approval.` };
      if (effects === "reads") return undefined;
      return { ask: effects ? `${name} changes things.` : `${name} does not declare its effects.` };
    },
  };
}

/** A misspelt name would let its tool run unasked. One list may serve many programs, so one match clears a name. */
function nameCheck(typed: readonly string[], guarded: readonly string[]): Hook<"beforeCall"> {
  const unmatched = new Set(typed);
  const warned = new Set<string>();
  return ({ tools }) => {
    const offered = namesWithin(tools);
    for (const name of offered) unmatched.delete(name);
    const unguarded = offered.filter((name) => !guarded.includes(name));
    for (const name of unmatched) {
      const meant = nearestName(name, unguarded);
      if (meant !== undefined) {
        throw new InvalidArgumentError(
          `No tool is named ${JSON.stringify(name)}. Did you mean ${JSON.stringify(meant)}? ` +
            "If it is a tool that is offered elsewhere, list the tool itself in place of its name.",
        );
      }
      if (offered.length === 0 || warned.has(name)) continue;
      warned.add(name);
      logWarning(`approval lists ${JSON.stringify(name)}, but the tools are: ${offered.join(", ")}.`);
    }
  };
}

/** The names of the tools, and of those that their delegates are known to have. */
function namesWithin(tools: readonly Tool[]): string[] {
  const all = new Set(tools);
  for (const tool of all)
    for (const inner of definitions.get(Object(tool).program)?.tools ?? []) all.add(inner);
  return Array.from(all, ({ name }) => name);
}
