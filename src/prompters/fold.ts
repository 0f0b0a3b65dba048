// Rewrites of a conversation for models that lack a role, or insist on an order of roles.

import { EXAMPLES } from "./examples.ts";
import { type TextFormat, writeCalls } from "./formats/text-format.ts";
import type { Turn } from "./history.ts";
import type { FunctionDescription } from "./prompter.ts";
import { offerFunctions, reportResult } from "./wording.ts";

export function paragraphs(...texts: readonly (string | undefined)[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** Writes the functions into the system turn, calls into their turn's text, and results into user turns. */
export function foldFunctions(
  turns: readonly Turn[],
  functions: readonly FunctionDescription[],
  format: TextFormat,
  { withExamples = false } = {},
): Turn[] {
  const folded = turns.flatMap(({ calls, ...turn }): Turn[] => {
    if (!calls?.length) return [turn];
    const calling = { ...turn, text: paragraphs(turn.text, writeCalls(calls, format)) };
    const results = calls.flatMap(({ name, result }) =>
      result === undefined ? [] : reportResult(result, name),
    );
    return results.length > 0 ? [calling, { role: "user", text: results.join("\n") }] : [calling];
  });
  if (functions.length === 0) return folded;
  const { system, rest } = splitSystem(folded);
  const offer = offerFunctions(functions, withExamples ? undefined : format);
  return [...(withExamples ? EXAMPLES : []), { role: "system", text: paragraphs(offer, system) }, ...rest];
}

/** The text of the leading system turns, and the turns after them. */
export function splitSystem(turns: readonly Turn[]): { system: string; rest: Turn[] } {
  let count = 0;
  while (turns[count]?.role === "system") count++;
  return { system: paragraphs(...turns.slice(0, count).map(({ text }) => text)), rest: turns.slice(count) };
}

/** Leaves at most one system turn, then user and assistant turns by turns, the user's first. */
export function alternate(turns: readonly Turn[]): Turn[] {
  const { system, rest } = splitSystem(turns);
  const dialogue: Turn[] = [{ role: "user", text: "" }];
  for (const turn of rest) {
    const role = turn.role === "system" ? "user" : turn.role;
    const last = dialogue[dialogue.length - 1];
    if (last.calls?.length) {
      // Templates with a tool role do not count a calling turn as the assistant's answer.
      if (role === "user") dialogue.push({ role: "assistant", text: "" });
      dialogue.push({ ...turn, role });
    } else if (last.role === role) {
      dialogue[dialogue.length - 1] = { ...turn, role, text: paragraphs(last.text, turn.text) };
    } else {
      dialogue.push({ ...turn, role });
    }
  }
  return system ? [{ role: "system", text: system }, ...dialogue] : dialogue;
}

/** Like `alternate`, with the system text at the start of the first user turn. */
export function foldSystem(turns: readonly Turn[]): Turn[] {
  return alternate(turns.map((turn) => (turn.role === "system" ? { ...turn, role: "user" } : turn)));
}

/** Gives each call a turn of its own. */
export function separateCalls(turns: readonly Turn[]): Turn[] {
  return turns.flatMap((turn): Turn[] => {
    if (!turn.calls?.length) return [turn];
    const [first, ...others] = turn.calls;
    return [
      { ...turn, calls: [first] },
      ...others.map((call): Turn => ({ role: "assistant", text: "", calls: [call] })),
    ];
  });
}
