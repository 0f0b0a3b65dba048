import { SurecallError } from "../core/errors.ts";

/**
 * A scripted model was asked for more replies than it was given.
 * @example
 * await new Generator([], scriptedModel([])).respond("Hello"); // throws ScriptExhaustedError
 */
export class ScriptExhaustedError extends SurecallError {
  override name = "ScriptExhaustedError";

  constructor(
    replies: number,
    readonly prompt: string,
  ) {
    super(
      `The model was asked for reply ${replies + 1}, but its script has ${replies}. The prompt ends:\n${prompt.slice(-400)}`,
    );
  }
}
