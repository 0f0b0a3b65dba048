import type { ApiError } from "../errors.ts";

/** An error as both of OpenAI's APIs write it. */
export function errorBody({ status, message, param, code, report }: ApiError): { error: object } {
  const type = status >= 500 ? "server_error" : status === 429 ? "rate_limit_error" : "invalid_request_error";
  return { error: { message, type, param, code, ...(report && { surecall: report }) } };
}
