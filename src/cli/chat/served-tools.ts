import type { Tool } from "../../index.ts";

export interface ServedTool extends Tool {
  readonly server: string;
}

/** A name that several servers use gets each one's name before it. Others stay, as models know them best so. */
export function withUniqueNames(tools: readonly ServedTool[]): ServedTool[] {
  const taken = new Set<string>();
  const shared = new Set<string>();
  for (const { name } of tools) (taken.has(name) ? shared : taken).add(name);
  return tools.map((tool) => {
    if (!shared.has(tool.name)) return tool;
    const prefixed = `${tool.server.replace(/[^\p{L}\p{N}-]+/gu, "_")}_${tool.name}`;
    let name = prefixed;
    for (let number = 2; taken.has(name); number++) name = `${prefixed}_${number}`;
    taken.add(name);
    return { ...tool, name };
  });
}
