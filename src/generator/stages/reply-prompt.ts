import { shareEventLoop } from "../../core/event-loop.ts";
import { once } from "../../core/once.ts";
import { tokenizePrompt, tokenizePromptInSlices } from "../../engine/prompt-tokens.ts";
import type { Model } from "../../models/model.ts";
import type { Prompt } from "../../prompters/prompter.ts";

/** The prompt of a reply. It is rendered and tokenized once, whether it is counted or read first. */
export class ReplyPrompt {
  private readonly parts: () => Prompt[];
  private knownTokens: number[] | undefined;

  /** @param cue What stands between the reasoning and the reply. */
  constructor(
    private readonly model: Model,
    render: () => Prompt[],
    readonly cue: readonly number[],
  ) {
    this.parts = once(render);
  }

  count(): number {
    this.knownTokens ??= tokenizePrompt(this.model, ...this.parts());
    return this.knownTokens.length + this.cue.length;
  }

  /** Other requests are served while a long prompt is read. */
  async tokens(): Promise<number[]> {
    await shareEventLoop();
    this.knownTokens ??= await tokenizePromptInSlices(this.model, ...this.parts());
    return this.knownTokens;
  }
}
