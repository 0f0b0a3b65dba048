import { SurecallError } from "../../core/errors.ts";

/** BullMQ is not installed, Redis cannot be used, or the workers cannot do the job. */
export class QueueError extends SurecallError {
  override name = "QueueError";
}
