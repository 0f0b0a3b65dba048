import { SurecallError } from "../core/errors.ts";
import type { Report } from "../foreign/report.ts";

/** An HTTP error for the client. Each protocol writes it in its own shape. */
export class ApiError extends SurecallError {
  override name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    /** The parameter at fault, as a path such as `messages[0].role`. */
    readonly param: string | null = null,
    readonly report?: Report,
  ) {
    super(message);
  }
}

export function invalid(param: string, reason: string, code = "invalid_value"): ApiError {
  return new ApiError(400, code, `Invalid '${param}': ${reason}`, param);
}

export function unsupported(param: string, reason: string): ApiError {
  return new ApiError(400, "unsupported_parameter", `Unsupported '${param}': ${reason}`, param);
}

/** Ends a stream that has sent a part of a rejected call or answer, which a client would otherwise use. */
export function valueRejected({ problems }: Report): ApiError {
  const message = problems.map((problem) => problem.message).join(" ");
  return new ApiError(422, "value_rejected", message, null, { problems, calls: {} });
}

/** Nobody reads it, but it is logged. The status is nginx's. */
export function clientLeft(): ApiError {
  return new ApiError(499, "client_closed_request", "The client has left.");
}
