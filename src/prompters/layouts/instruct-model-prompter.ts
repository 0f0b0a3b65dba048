import { paragraphs } from "../generic/fold.ts";
import type { ChatTurn } from "../history.ts";
import { LayoutPrompter } from "./layout-prompter.ts";

const INSTRUCTION = "### Instruction:\n";
const RESPONSE = "### Response:\n";

/**
 * For instruction-tuned models that have no chat template: Alpaca's headings.
 * @example
 * const generator = new Generator(tools, model, { prompter: new InstructModelPrompter() });
 */
export class InstructModelPrompter extends LayoutPrompter {
  protected override layOut(system: string, dialogue: readonly ChatTurn[]): string {
    const sections = dialogue.map(({ role, text }) => (role === "user" ? INSTRUCTION : RESPONSE) + text);
    return paragraphs(system, ...sections, RESPONSE);
  }
}
