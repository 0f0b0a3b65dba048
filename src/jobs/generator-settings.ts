import type { GeneratorOptions } from "../generator/options.ts";
import { CompletionModelPrompter } from "../prompters/layouts/completion-model-prompter.ts";
import { InstructModelPrompter } from "../prompters/layouts/instruct-model-prompter.ts";
import { LlamaInstructPrompter } from "../prompters/layouts/llama-instruct-prompter.ts";
import { ChatTemplatePrompter } from "../prompters/template/chat-template-prompter.ts";

export const PROMPTERS = {
  chat: ChatTemplatePrompter,
  instruct: InstructModelPrompter,
  llama2: LlamaInstructPrompter,
  completion: CompletionModelPrompter,
};

/** A generator's options as JSON: the prompter is given by name, so that it can be hashed and sent. */
export interface GeneratorSettings {
  readonly prompter?: keyof typeof PROMPTERS | undefined;
  readonly keyOrder?: GeneratorOptions["keyOrder"];
  readonly shortlist?: GeneratorOptions["shortlist"];
}

export function generatorOptions({ prompter, keyOrder, shortlist }: GeneratorSettings): GeneratorOptions {
  return { prompter: prompter && new PROMPTERS[prompter](), keyOrder, shortlist };
}
