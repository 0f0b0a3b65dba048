import { concat } from "../concat.ts";
import type { ChatTurn } from "../history.ts";
import type { Prompt, PromptContext } from "../prompter.ts";
import { LayoutPrompter } from "./layout-prompter.ts";

/**
 * For Llama 2 Chat and CodeLlama Instruct. The generator supplies the first `<s>`.
 * @example
 * const generator = new Generator(tools, model, { prompter: new LlamaInstructPrompter() });
 */
export class LlamaInstructPrompter extends LayoutPrompter {
  protected override layOut(system: string, dialogue: readonly ChatTurn[], context?: PromptContext): Prompt {
    const boundary = ["</s>", "<s>"].map((marker) =>
      !context || context.controlTokens.has(marker) ? { special: marker } : marker,
    );
    const preamble = system && `<<SYS>>\n${system}\n<</SYS>>\n\n`;
    // The model answers only after an instruction, be it an empty one.
    const turns = dialogue.at(-1)?.role === "user" ? dialogue : [...dialogue, { role: "user", text: "" }];
    return concat(
      ...turns.map(({ role, text }, index) =>
        role === "user"
          ? `[INST] ${index === 0 ? preamble : ""}${text.trim()} [/INST] `
          : [`${text.trim()} `, ...boundary],
      ),
    );
  }
}
