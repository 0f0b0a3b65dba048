import { z } from "zod";
import { tool } from "../../src/index.ts";
import { type ScriptedReply, scriptedModel } from "../../src/testing/index.ts";

/** The last message of a scripted model's prompt, as `role: text`. */
export function lastMessage(prompt: string): string {
  return (
    prompt
      .trimEnd()
      .split(/\n(?=(?:system|user|assistant|tool): )/)
      .at(-1) ?? ""
  );
}

/** Repeats the last message, unless it is a user's `NAME JSON`, which it calls. */
export function obedientModel() {
  return scriptedModel((prompt): ScriptedReply => {
    const last = lastMessage(prompt);
    const calls = [...last.matchAll(/(?:^user: |; )(\w+) (\{.*?\})(?=;|$)/g)];
    if (calls.length === 0) return `heard ${last}`;
    return { calls: calls.map(([, name, json]) => ({ name, arguments: JSON.parse(json) })) };
  });
}

/** A tool that changes things, and the list that it changes. */
export function mailer(after: (to: string) => unknown = () => {}) {
  const sent: string[] = [];
  const send = tool({
    name: "send",
    parameters: z.object({ to: z.string() }),
    effects: "changes",
    async run({ to }) {
      sent.push(to);
      await after(to);
      return `sent to ${to}`;
    },
  });
  return { send, sent };
}

export const look = tool({ name: "look", effects: "reads", run: () => "a secret view" });

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
