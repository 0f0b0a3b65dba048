import type { Plugin } from "../../src/index.ts";

/** A message that starts with `/name ` switches to that mode's instruction, for the rest of its branch. */
export function mode(instructions: Readonly<Record<string, string>>): Plugin {
  return {
    name: "mode",
    version: "1.0.0",
    async turnStart({ input, keep, entries, delegated }) {
      // A delegate's input comes from the model, which has no say in the mode.
      if (delegated) return undefined;
      const [, name = "", rest] = (typeof input === "string" && /^\/(\S+)\s+(.*)$/s.exec(input)) || [];
      const isSwitch = Object.hasOwn(instructions, name);
      if (isSwitch) await keep("mode", name);
      const [current] = await entries<string>("mode", { last: 1 });
      if (!Object.hasOwn(instructions, current)) return undefined;
      return { sections: [instructions[current]], input: isSwitch ? rest : undefined };
    },
  };
}

export const plugin = mode({
  brief: "Answer in one sentence.",
  tutor: "Explain step by step, for a beginner.",
});
