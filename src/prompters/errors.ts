import { SurecallError } from "../core/errors.ts";

/** The chat template is missing, does not parse, or refuses the conversation. */
export class ChatTemplateError extends SurecallError {
  override name = "ChatTemplateError";
}
