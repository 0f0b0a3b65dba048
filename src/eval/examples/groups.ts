import { contentText, type Message } from "../../core/messages.ts";
import type { Example } from "./example.ts";

/**
 * Gives a group to each example that has none. It joins an example with the same messages, or else the longest one
 * that it continues. An example is continued only once, since many conversations may open alike.
 */
export function withGroups(examples: readonly Example[]): Example[] {
  const groups = new Map<string, string>();
  const continued = new Set<string>();
  const loose = examples.filter(({ group }) => group === "");
  for (const { messages } of loose.toSorted((a, b) => a.messages.length - b.messages.length)) {
    const key = keyOf(messages);
    if (groups.has(key)) continue;
    const starts = messages.map((_, length) => keyOf(messages.slice(0, length)));
    const earlier = starts.findLast((start) => groups.has(start) && !continued.has(start));
    if (earlier !== undefined) continued.add(earlier);
    groups.set(key, groups.get(earlier ?? key) ?? `conversation ${groups.size + 1}`);
  }
  return examples.map((example) => ({
    ...example,
    group: example.group || (groups.get(keyOf(example.messages)) as string),
  }));
}

/** Equal for messages that differ only in the ids of their calls. */
export function keyOf(messages: readonly Message[]): string {
  return JSON.stringify(
    messages.map((message) => [
      message.role,
      contentText(message.content).trim(),
      ...((message.role === "assistant" && message.tool_calls) || []).map((call) => call.function),
    ]),
  );
}
