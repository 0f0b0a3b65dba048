import { SurecallError } from "../core/errors.ts";

/**
 * The chat template is missing, does not parse, or refuses the conversation.
 * @example
 * if (error instanceof ChatTemplateError) console.error(`Try another prompter. ${error.message}`);
 */
export class ChatTemplateError extends SurecallError {
  override name = "ChatTemplateError";
}
