import type { Message } from "../../core/messages.ts";
import { FunctionSet } from "../../generator/function-set.ts";
import { describeFunction } from "../../generator/functions.ts";
import { requiredBy } from "../../generator/options.ts";
import { chooseShortlist, needsShortlist } from "../../generator/shortlist/shortlist.ts";
import { readTool, type Tool } from "../../tools/tool.ts";
import type { ReplyOptions } from "../generation-options.ts";
import { mergeSettings, modelOf } from "../settings.ts";
import type { Scope } from "./scope.ts";

/** The tools whose schemas have compiled. */
const sound = new WeakSet<Tool>();

/** By a request's messages. Hooks measure a request before it is sent, and a user's ranking may be slow. */
const chosen = new WeakMap<
  readonly Message[],
  { readonly among: readonly Tool[]; readonly tools: readonly Tool[] }
>();

/**
 * The tools that a generation is offered. The choice comes first, so that only these are compiled for it.
 */
export async function shortlistTools(
  scope: Scope,
  messages: readonly Message[],
  options: ReplyOptions,
): Promise<readonly Tool[]> {
  const { tools = [], toolChoice } = options;
  const settings = mergeSettings(scope.settings, options);
  const functions = tools.map((tool) => describeFunction(readTool(tool)));
  const request = { ...settings, functions, input: messages, required: requiredBy(toolChoice) };
  if (toolChoice === "none" || !needsShortlist(request)) return tools;
  const known = chosen.get(messages);
  if (known?.among === tools) return known.tools;

  // A mistake in a schema shows now, and not only on the day that a request happens to fit its tool.
  const unchecked = tools.filter((tool) => !sound.has(tool));
  FunctionSet.of(unchecked, await modelOf(settings), {});
  for (const tool of unchecked) sound.add(tool);

  const names = new Set(await chooseShortlist(request, scope.run.setup.signal));
  const shortlist = tools.filter(({ name }) => names.has(name));
  chosen.set(messages, { among: tools, tools: shortlist });
  return shortlist;
}
