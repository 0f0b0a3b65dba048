import type { Message } from "../../core/messages.ts";
import { asText, isSystem, withSections } from "../text/messages.ts";

/** What a turn is shown of its conversation: earlier messages, and system sections such as a summary. */
export interface History {
  readonly sections: readonly string[];
  readonly messages: readonly Message[];
}

const NO_HISTORY: History = { sections: [], messages: [] };

/** The messages of a prompt. A caller and its callee may share one thread. */
export class Thread {
  constructor(
    private readonly history: History = NO_HISTORY,
    /** The messages that programs appended. */
    readonly added: Message[] = [],
    /** Those of `added` that are few-shot examples. */
    readonly examples = new WeakSet<Message>(),
  ) {}

  copy(): Thread {
    return new Thread(this.history, [...this.added], this.examples);
  }

  /** All that the model is shown. The history goes right after the opening instructions and examples. */
  messages(): readonly Message[] {
    const { added, history } = this;
    const { length } = this.instructions();
    return [...this.opening(), ...history.messages, ...added.slice(length)];
  }

  /** The first of `messages`: the instructions, with the history's sections, and the examples. */
  opening(): readonly Message[] {
    return withSections(this.instructions(), this.history.sections);
  }

  /** What later turns are shown of this one: a request, any tool calls, and an answer. */
  toHistory(input: unknown, output: unknown, isOutputReplaced: boolean): Message[] {
    const kept = this.added.filter((message) => !this.isInstruction(message));
    if (!kept.some(({ role }) => role === "user")) kept.unshift({ role: "user", content: asText(input) });
    const last = kept.at(-1);
    const hasAnswer = last?.role === "assistant" && !last.tool_calls;
    const content = hasAnswer && !isOutputReplaced ? last.content : asText(output);
    return [...(hasAnswer ? kept.slice(0, -1) : kept), { role: "assistant", content }];
  }

  private instructions(): Message[] {
    const first = this.added.findIndex((message) => !this.isInstruction(message));
    return this.added.slice(0, first < 0 ? undefined : first);
  }

  private isInstruction(message: Message): boolean {
    return isSystem(message) || this.examples.has(message);
  }
}
