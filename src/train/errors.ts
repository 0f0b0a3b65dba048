import { SurecallError } from "../core/errors.ts";

export class TrainingError extends SurecallError {
  override name = "TrainingError";
}
