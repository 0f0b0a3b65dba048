import { paragraphs } from "../generic/fold.ts";
import type { ChatTurn } from "../history.ts";
import { LayoutPrompter } from "./layout-prompter.ts";

/**
 * For plain models such as GPT-2: a transcript for the model to continue.
 * @example
 * const generator = new Generator(tools, model, { prompter: new CompletionModelPrompter() });
 */
export class CompletionModelPrompter extends LayoutPrompter {
  protected override layOut(system: string, dialogue: readonly ChatTurn[]): string {
    const lines = dialogue.map(({ role, text }) => `${role === "user" ? "User" : "Assistant"}: ${text}\n`);
    return paragraphs(system, `${lines.join("")}Assistant: `);
  }
}
