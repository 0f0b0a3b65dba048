// What a request adds to a conversation, whatever the layout.

import { concat } from "./concat.ts";
import { fillPlaceholders } from "./formats/placeholders.ts";
import type { Thinking } from "./formats/thinking.ts";
import { paragraphs } from "./generic/fold.ts";
import { ASK_FOR_TEXT, askForOutput, askToThink } from "./generic/wording.ts";
import type { ChatTurn } from "./history.ts";
import type { CallFormat, FunctionDescription, Prompt, ReplyRequest } from "./prompter.ts";

/** A small model that is shown functions tries to call them, so it sees none that it may not call. */
export function functionsOnOffer(
  functions: readonly FunctionDescription[],
  reply: ReplyRequest | undefined,
): readonly FunctionDescription[] {
  return reply?.toolChoice === "none" ? [] : functions;
}

/**
 * Instructions for one reply go in the last user turn, which leaves everything before it cached. The answer's
 * schema comes before the user's text, so that it stays cached too while only the text changes.
 */
export function withInstructions(
  turns: readonly ChatTurn[],
  reply: ReplyRequest | undefined,
  {
    mayCall,
    thinking,
    isTrained,
  }: { readonly mayCall: boolean; readonly thinking: Thinking; readonly isTrained?: boolean },
): readonly ChatTurn[] {
  const before = reply?.output && askForOutput(reply.output, mayCall);
  const after = paragraphs(
    isTrained && !mayCall && !before ? ASK_FOR_TEXT : undefined,
    reply?.think && !thinking.native ? askToThink(thinking) : undefined,
  );
  if (!before && !after) return turns;
  const last = turns.findLastIndex(({ role }) => role === "user");
  if (last < 0) return [...turns, { role: "user", text: paragraphs(before, after) }];
  return turns.with(last, { role: "user", text: paragraphs(before, turns[last].text, after) });
}

/** The start of a call: up to its name, or up to its arguments when the name is known. */
export function callPrefix(format: CallFormat, name: string | undefined): Prompt {
  const prefix = name === undefined ? format.open : concat(format.open, name, format.beforeArguments);
  return concat(fillPlaceholders(prefix, { name: name ?? "", index: 0 }));
}
