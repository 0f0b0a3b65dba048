import type { Plugin } from "../../src/index.ts";

/** Only these tools are offered, so the mask cannot spell another. */
export function allowList(names: readonly string[]): Plugin {
  return {
    name: "allow-list",
    version: "1.0.0",
    beforeCall: () => ({ tools: names }),
    // A program can also run calls that no model wrote.
    toolCall: ({ tool }) => ({ block: !names.includes(tool.name) && `${tool.name} is not allowed.` }),
  };
}

export const plugin = allowList(["list_files", "read_file"]);
